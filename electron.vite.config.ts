import react from '@vitejs/plugin-react'
import { defineConfig } from 'electron-vite'
import { readingHash } from './scripts/reading-hash.js'

// The bundles hold their libraries' code, so their notices ship beside them.
const license = { fileName: 'licenses.md' }

export default defineConfig({
  main: {
    define: { READING_HASH: JSON.stringify(readingHash(import.meta.dirname)) },
    build: {
      license,
      rolldownOptions: {
        input: {
          desktop: 'src/main/desktop/main.ts',
          cli: 'src/main/cli/main.ts',
          engine: 'src/main/engine/process.ts',
          hook: 'src/main/engine/hook-process.ts',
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
  renderer: {
    plugins: [react()],
    worker: { format: 'es' },
    build: { license, minify: true, chunkSizeWarningLimit: 1000 },
  },
})
