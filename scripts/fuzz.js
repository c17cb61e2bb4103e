// The long run of the property tests of all that reads a store, with a new seed each time. A failure prints its seed and input.
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { reportingSetupErrors } from '../bin/setup/host.js'
import { ensureRuntime } from '../bin/setup/runtime.js'
import { runOnElectronNode } from './ready.js'

/** How many times longer than usual. One case on a whole store costs as much as hundreds on a parser. */
const DEPTHS = { parsers: '300', stores: '10' }

const tests = ['src/main/codecs', 'src/main/storage']
  .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name)))
  .filter((path) => path.endsWith('.test.ts'))
  .map((path) => ({ path, text: readFileSync(path, 'utf8') }))
  .filter(({ text }) => /propertyRuns|describeCodec/.test(text))
  .map(({ path, text }) => ({ path, kind: text.includes('testing/fixtures.ts') ? 'stores' : 'parsers' }))

const chosenDepth = process.env.BACKTRAIL_TEST_DEPTH
await reportingSetupErrors(() => {
  for (const [kind, depth] of Object.entries(DEPTHS)) {
    process.env.BACKTRAIL_TEST_DEPTH = chosenDepth ?? depth
    const paths = tests.filter((test) => test.kind === kind).map(({ path }) => path)
    runOnElectronNode(ensureRuntime(), ['node_modules/vitest/vitest.mjs', 'run', '--testTimeout=0', ...paths])
  }
})
