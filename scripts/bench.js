import { hasDisplay, hasProgram, reportingSetupErrors, run, SetupError } from '../bin/setup/host.js'
import { makeReady, runOnElectronNode } from './ready.js'

await reportingSetupErrors(() => {
  const missing = ['rg', 'git', ...(hasDisplay() ? [] : ['xvfb-run'])].filter((program) => !hasProgram(program))
  if (missing.length > 0) throw new SetupError(`The benchmark needs ${missing.join(' and ')} on the PATH.`)
  // The screen holds the window at twice the display scale.
  if (!hasDisplay()) return run('xvfb-run', ['-a', '-s', '-screen 0 2880x1800x24', ...process.argv])
  runOnElectronNode(makeReady(), ['bench/main.ts', `--node=${process.execPath}`, ...process.argv.slice(2)])
})
