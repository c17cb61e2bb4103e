// Tries every way to install Backtrail on Linux. Run `npm run package` first.
import { dirname } from 'node:path'
import { reportingSetupErrors, run } from '../../bin/setup/host.js'
import { AS_NODE } from '../../bin/setup/runtime.js'
import { ensureXvfb } from '../../bin/setup/system.js'
import { makeReady } from '../ready.js'

await reportingSetupErrors(() => {
  const executable = makeReady()
  ensureXvfb()
  // The installs borrow this runtime, so that none downloads its own.
  const env = { ...process.env, ...AS_NODE, ELECTRON_OVERRIDE_DIST_PATH: dirname(executable) }
  run('xvfb-run', ['-a', executable, ...process.argv.slice(2), 'scripts/package/installs.test.ts'], { env })
})
