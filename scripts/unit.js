// Runs vitest on Electron's Node, which has node:sqlite whatever the host's version.
import { reportingSetupErrors, run } from '../bin/setup/host.js'
import { ensureRuntime } from '../bin/setup/runtime.js'

await reportingSetupErrors(() => {
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: '1', NODE_NO_WARNINGS: '1' }
  run(ensureRuntime(), ['node_modules/vitest/vitest.mjs', 'run', ...process.argv.slice(2)], { env })
})
