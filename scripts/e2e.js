import { reportingSetupErrors, run } from '../bin/setup/host.js'
import { ensureXvfb } from '../bin/setup/system.js'
import { makeReady } from './ready.js'

const SCREEN = '--server-args=-screen 0 2048x1280x24'

await reportingSetupErrors(() => {
  makeReady()
  const playwright = ['node_modules/@playwright/test/cli.js', 'test', ...process.argv.slice(2)]
  if (process.platform !== 'linux') return run(process.execPath, playwright)
  // A display of its own, even on a desktop: the tests type, and use the clipboard.
  ensureXvfb()
  run('xvfb-run', ['--auto-servernum', SCREEN, process.execPath, ...playwright])
})
