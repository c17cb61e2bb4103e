// A thread or a process starts much faster from a bundle than from hundreds of source files.
import { join } from 'node:path'
import { build } from 'vite'

/** Bundles each script NAME.ts with its libraries, as NAME.mjs in `outDir`. */
export async function bundle(scripts, outDir) {
  const output = { entryFileNames: '[name].mjs', chunkFileNames: '[name]-[hash].mjs' }
  await build({
    configFile: false,
    logLevel: 'error',
    ssr: { noExternal: true },
    build: { ssr: true, outDir, rolldownOptions: { input: scripts, output } },
  })
}

/** Vitest calls this once before all tests, which start many hundreds of worker threads. */
export async function setup(project) {
  // `resourcePath` expects code to lie two folders below the checkout.
  const outDir = join(import.meta.dirname, '../../../out/tests')
  const bundleWorker = () => bundle([join(import.meta.dirname, '../library/worker.ts')], outDir)
  await bundleWorker()
  project.onTestsRerun(bundleWorker)
  process.env.BACKTRAIL_TEST_WORKER = join(outDir, 'worker.mjs')
}
