// No text from a store, an argument or a path may drive the user's terminal.
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import {
  checkpoint,
  prompt,
  put,
  reply,
  SESSION,
  sessionOf,
  toolCall,
} from '../codecs/claude-code/testing/transcripts.ts'
import { printable, toJson } from '../io/printable.ts'
import { propertyRuns } from '../testing/codec-suite.ts'
import { newUser } from '../testing/command.ts'

/** A window title, a cleared screen, an 8-bit CSI, a device string, a bell, a backspace and reversed text. */
const ESCAPES = '\x1b]0;title\x07\x1b[2J\x9b31m\x1bPq\x07\b\u202emarker'
const CONTROLS = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu

function scene() {
  const user = newUser()
  const project = join(user.folder, `shop${ESCAPES}`)
  const file = `file${ESCAPES}\n  unchanged forged`
  put(join(project, file), `on disk ${ESCAPES}\n`)
  const records = [
    { type: 'custom-title', customTitle: ESCAPES },
    checkpoint('p', { [file]: 'a@v1' }),
    prompt('p', ESCAPES),
    `{${ESCAPES}`,
    toolCall(`step${ESCAPES}`, ESCAPES, { command: ESCAPES }, { output: `${ESCAPES}\rover`, isError: true }),
    checkpoint('q', { [file]: 'a@v2' }),
    checkpoint('r', { lost: ESCAPES }),
    prompt('q', 'On', { parentUuid: ESCAPES }),
    reply('r', ESCAPES, {}, { isApiErrorMessage: true }),
  ]
  const backups = { 'a@v1': `${ESCAPES}\n`, 'a@v2': 'plain\n' }
  const { home } = sessionOf(records, { cwd: project, home: join(user.folder, ESCAPES, '.claude'), backups })
  return { ...user, store: home }
}

const COMMANDS = [
  ['list'],
  ['show', SESSION],
  ['show', SESSION, '--json'],
  ['verify'],
  ['search', 'marker'],
  ['restore', SESSION, 'r', '--yes'],
  ['cat', SESSION, 'q', 'other'],
  ['show', ESCAPES],
  ['list', `--${ESCAPES}`],
]

test.each(COMMANDS.map((args) => [toJson(args, 0), args]))('%s prints no control character', async (_, args) => {
  const { run, store } = scene()
  const { out, err } = await run(...args, '--in', store)
  expect(out + err).toContain('marker')
  expect((out + err).match(CONTROLS)).toBeNull()
})

test('a name cannot forge a line of the plan, nor of the list of restores', async () => {
  const { run, store } = scene()
  const { out } = await run('restore', SESSION, 'p', '--yes', '--in', store)
  expect(out).toContain('marker\\n  unchanged forged')
  const listed = await run('undo', '--list')
  expect(listed.out).toContain('marker')
  expect((out + listed.out).match(CONTROLS)).toBeNull()
})

test.each([
  ['cat', SESSION, 'p'],
  ['diff', SESSION, 'p', 'q'],
  ['export', SESSION, '--format', 'md'],
])('%s is made printable on a terminal', async (...args) => {
  const { onTerminal, store } = scene()
  const { out } = await onTerminal('', ...args, '--in', store)
  expect(out).toContain('marker')
  // The terminal itself adds the carriage returns.
  expect(out.replaceAll('\r\n', '\n').match(CONTROLS)).toBeNull()
})

test('any text is made printable, and comes back whole from JSON', () => {
  const piece = fc.oneof(
    fc.constantFrom('\x1b', '\x1b[', '\x1b]', '\x9b', '\x07', '\r', 'm', '\u2066'),
    fc.string({ unit: 'binary-ascii' }),
  )
  const safe = fc.property(fc.string({ unit: piece }), (text) => {
    expect((printable(text) + toJson(text)).match(CONTROLS)).toBeNull()
    expect(JSON.parse(toJson(text))).toBe(text)
  })
  fc.assert(safe, propertyRuns(300))
})
