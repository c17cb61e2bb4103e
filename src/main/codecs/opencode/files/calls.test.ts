import { expect, test } from 'vitest'
import { callEventsOf } from './calls.ts'

test.each([
  ['shows the file, but no BOM', 'a\r\n', {}, [{ text: 'a\n', endings: 'crlf', bom: undefined }]],
  ['shows nothing if it was cut', 'a\n', { truncated: true }, []],
  ['shows nothing in a release that does not flag a cut', 'a\n', { truncated: undefined }, []],
  ['shows nothing if it failed', 'a\n', { exit: 1 }, []],
  ['shows nothing if it printed nothing', '(no output)', {}, []],
])('cat %s', (_, output, more, contents) => {
  const metadata = { exit: 0, truncated: false, ...more }
  const state = { status: 'completed', input: { command: 'cat a' }, output, metadata }
  const [{ events }] = callEventsOf({ info: { path: { cwd: '/p' } }, parts: [{ type: 'tool', tool: 'bash', state }] })
  expect(events.map((event) => event.content())).toEqual(contents)
})
