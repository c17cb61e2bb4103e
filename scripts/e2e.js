import { reportingSetupErrors } from '../bin/setup/host.js'
import { ensureXvfb } from '../bin/setup/system.js'
import { makeReady, runOnElectronNode } from './ready.js'

await reportingSetupErrors(() => {
  const executable = makeReady()
  // The tests type and use the clipboard, so they start displays of their own, even on a desktop.
  if (process.platform === 'linux') ensureXvfb()
  runOnElectronNode(executable, ['node_modules/@playwright/test/cli.js', 'test', ...process.argv.slice(2)])
})
