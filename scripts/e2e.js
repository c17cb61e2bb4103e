import { reportingSetupErrors, run } from '../bin/setup/host.js'
import { AS_NODE } from '../bin/setup/runtime.js'
import { ensureXvfb } from '../bin/setup/system.js'
import { makeReady, runOnElectronNode } from './ready.js'

const SCREEN = '--server-args=-screen 0 2048x1280x24'

await reportingSetupErrors(() => {
  const executable = makeReady()
  const playwright = ['node_modules/@playwright/test/cli.js', 'test', ...process.argv.slice(2)]
  if (process.platform !== 'linux') return runOnElectronNode(executable, playwright)
  // A display of its own, even on a desktop: the tests type, and use the clipboard.
  ensureXvfb()
  run('xvfb-run', ['--auto-servernum', SCREEN, executable, ...playwright], { env: { ...process.env, ...AS_NODE } })
})
