import { parse } from 'jsonc-parser'
import { expect, test } from 'vitest'
import { hooksInJson } from './json-hooks.ts'

const ours = (folder) => ({ type: 'command', command: `${folder}/backtrail-hook tool` })
const installed = (folder) =>
  hooksInJson('settings.json', `${folder}/backtrail-hook`, {
    Stop: { matcher: undefined, hooks: [ours(folder)] },
    Before: { matcher: 'Bash', hooks: [ours(folder)] },
  })
const { add, remove } = installed('/a')
const THEIRS = '{"hooks":[{"type":"command","command":"echo"}]}'
const parsed = (text) => parse(text.replace('\ufeff', ''))

test.each([
  ['empty settings', '{}\n'],
  ['one line', `{"model":"x","hooks":{"Stop":[${THEIRS}]}}`],
  ['comments and a number that JSON would round', '{\n  // mine\n  "big": 12345678901234567890 // why\n}\n'],
  ['a BOM, tabs and CRLF', `\ufeff{\r\n\t"hooks": {\r\n\t\t"Other": [${THEIRS}]\r\n\t},\r\n\t"a": 1\r\n}\r\n`],
])('hooks go into %s once, and out again without a trace', (_, text) => {
  const added = add(text)
  expect(parsed(added).hooks.Before).toEqual([{ matcher: 'Bash', hooks: [ours('/a')] }])
  expect(parsed(added).hooks.Stop.at(-1)).toEqual({ hooks: [ours('/a')] })
  expect(/[^\r]\n/.test(added)).toBe(!text.includes('\r'))
  expect(add(added)).toBe(added)
  expect(remove(added)).toBe(text)
})

test('hooks of another installation are replaced', () => {
  expect(installed('/b').add(add(null))).not.toContain('/a/')
  expect(['/a', '/b'].map((folder) => installed(folder).runsLauncher(add(null)))).toEqual([true, false])
})

test('a hook that the user put beside ours, or after it, stays', () => {
  const mixed = { hooks: [ours('/a'), { command: 'echo' }] }
  const text = JSON.stringify({ hooks: { Stop: [mixed], Before: [{ hooks: [ours('/a')] }, JSON.parse(THEIRS)] } })
  expect(JSON.parse(remove(text))).toEqual({
    hooks: { Stop: [{ hooks: [{ command: 'echo' }] }], Before: [JSON.parse(THEIRS)] },
  })
})

test.each([
  ['{\n"a": 1,,\n}', /cannot be parsed.*line 2/],
  ['[]', /must be JSON objects/],
  ['{"hooks": []}', /must be JSON objects/],
  ['{"hooks": {"Stop": null}}', /hooks.Stop is not a list/],
])('%j is refused', (text, message) => {
  expect(() => add(text)).toThrow(message)
})
