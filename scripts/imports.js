// Checks the rules in .dependency-cruiser.js. dependency-cruiser needs Node 22, so it runs on Electron's Node.
import { reportingSetupErrors } from '../bin/setup/host.js'
import { ensureRuntime } from '../bin/setup/runtime.js'
import { runOnElectronNode } from './ready.js'

await reportingSetupErrors(() =>
  runOnElectronNode(ensureRuntime(), ['node_modules/dependency-cruiser/bin/dependency-cruiser.mjs', 'src']),
)
