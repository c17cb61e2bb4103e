import { reportingSetupErrors } from '../bin/setup/host.js'
import { ensureRuntime } from '../bin/setup/runtime.js'
import { runOnElectronNode } from './ready.js'

await reportingSetupErrors(() =>
  runOnElectronNode(ensureRuntime(), ['node_modules/vitest/vitest.mjs', 'run', ...process.argv.slice(2)]),
)
