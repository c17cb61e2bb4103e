// The long run of the parsers' property tests, with a new seed each time. A failure prints its seed and input.
import { reportingSetupErrors } from '../bin/setup/host.js'
import { ensureRuntime } from '../bin/setup/runtime.js'
import { runOnElectronNode } from './ready.js'

const TESTS = ['parsers.fuzz', 'zenith/bundle', 'zenith/revspec', 'lernie/parsers', 'locode/dirnames']
  .map((name) => `src/main/codecs/${name}.test.ts`)
  .concat('src/main/storage/git/damage.test.ts')

process.env.BACKTRAIL_TEST_DEPTH ??= '300'
await reportingSetupErrors(() =>
  runOnElectronNode(ensureRuntime(), ['node_modules/vitest/vitest.mjs', 'run', '--testTimeout=0', ...TESTS]),
)
