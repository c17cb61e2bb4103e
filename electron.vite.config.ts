import react from '@vitejs/plugin-react'
import { defineConfig } from 'electron-vite'

export default defineConfig({
  main: {
    build: {
      rolldownOptions: {
        input: {
          desktop: 'src/main/desktop/main.ts',
          cli: 'src/main/cli/main.ts',
          engine: 'src/main/engine/process.ts',
          worker: 'src/main/library/worker.ts',
        },
        preserveEntrySignatures: 'allow-extension',
        // Entries find each other by `import.meta.dirname`, so shared chunks stay in the same folder.
        output: { chunkFileNames: '[name]-[hash].js' },
      },
    },
  },
  // A sandboxed preload script cannot be a module.
  preload: { build: { rolldownOptions: { output: { format: 'cjs', entryFileNames: '[name].cjs' } } } },
  renderer: { plugins: [react()], worker: { format: 'es' }, build: { minify: true, chunkSizeWarningLimit: 1000 } },
})
