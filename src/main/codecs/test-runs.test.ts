// A test run that failed behind `| tail` is marked on its step. The other sources share the builder with these.
import { expect, test } from 'vitest'
import { diagnosticsOf } from '../../shared/diagnostics.ts'
import { testsOf } from '../../shared/test-runs.ts'
import { newEngine } from '../testing/engine.ts'
import * as basis from './basis/testing/stores.ts'
import { bashCall } from './claude-code/testing/file-calls.ts'
import { prompt, put, sessionOf, spilled } from './claude-code/testing/transcripts.ts'
import { newThread } from './codex/testing/threads.ts'
import * as locode from './locode/testing/rollouts.ts'

const command = 'pytest -q | tail'
const output = '1 failed, 2 passed in 0.02s\n'

const SOURCES = {
  'Claude Code': () => sessionOf([prompt('p', 'Test'), bashCall('run', command, { output })]).path,
  'Claude Code, with the output in a file of its own'() {
    const { path } = sessionOf([
      prompt('p', 'Test'),
      bashCall('run', command, { output: spilled('/x/tool-results/a.txt') }),
    ])
    put(path.replace(/\.jsonl$/, '/tool-results/a.txt'), output)
    return path
  },
  Codex() {
    const thread = newThread()
    thread.prompt('Test')
    const item = {
      type: 'CommandExecution',
      command: ['bash', '-lc', command],
      aggregated_output: output,
      exit_code: 0,
    }
    thread.script('run', 'await tools.exec_command({})', () => item)
    return thread.path
  },
  locode: () =>
    locode.rolloutOf([
      locode.header(),
      locode.assistant(locode.call('run', 'Bash', { command })),
      locode.user(locode.result('run', output)),
    ]),
  basis: () =>
    basis.agentFolderOf([
      basis.prompt(1, null, 'Test'),
      basis.call(2, 1, 'spawn', { input: `!${command}` }),
      basis.entry(3, 2, 'tool_exchange', { ToolResult: { tool_use_id: 'call-2', content: output } }),
    ]),
}

test.each(Object.keys(SOURCES))('%s', async (source) => {
  const { tree } = await newEngine().open(SOURCES[source](), undefined)
  const step = tree.nodes.find(({ tools }) => tools?.length)
  expect(testsOf(step)).toEqual({ runner: 'pytest', passed: false, counts: { passed: 2, failed: 1, skipped: 0 } })
  expect(step).toMatchObject({ outcome: 'ok', hasDiagnostics: true })
  expect(diagnosticsOf(await tree.history.body(step.id))).toMatchObject([{ text: output }])
})
