// Writes sessions as Copilot CLI 1.0.102 does, with only the fields that Backtrail reads.
import { join } from 'node:path'
import { structuredPatch } from 'diff'
import { sha256 } from '../../../io/files.ts'
import { linesOf, write } from '../../../library/testing/libraries.ts'
import { scratchFolder } from '../../../testing/environment.ts'

export const PROJECT = '/home/dev/shop'
export const SESSION = '5e551011-0000-4000-8000-000000000000'
export const START = Date.UTC(2026, 5, 1)

let count = 0

/** Each event is a second later than the one made before it. */
export function event(type, data = {}, more = {}) {
  count++
  return { type, data, id: `event-${count}`, timestamp: new Date(START + count * 1000).toISOString(), ...more }
}

export function header(sessionId = SESSION, cwd = PROJECT) {
  const start = event('session.start')
  return { ...start, data: { sessionId, startTime: start.timestamp, context: { cwd } } }
}

export const prompt = (id, content = id, more = {}) => event('user.message', { content, ...more }, { id })

export function reply(id, content = 'Done.', toolRequests = []) {
  return event(
    'assistant.message',
    { content, toolRequests, model: 'claude-sonnet-4.5', apiCallId: `msg-${id}` },
    { id },
  )
}

/** Each call is `[name, arguments, result]`, and has the id `ID-INDEX`. One without a result is still running. */
export function step(id, ...calls) {
  const requests = calls.map(([name, input], index) => ({ toolCallId: `${id}-${index}`, name, arguments: input }))
  const asked = reply(id, '', requests)
  const starts = calls.map(([toolName, input, result], index) => {
    const shellToolInfo = result?.possiblePaths && { possiblePaths: result.possiblePaths }
    return event('tool.execution_start', { toolCallId: `${id}-${index}`, toolName, arguments: input, shellToolInfo })
  })
  const results = calls.flatMap(([, , result], index) =>
    result ? event('tool.execution_complete', { toolCallId: `${id}-${index}`, success: true, ...result }) : [],
  )
  return [asked, ...starts, ...results]
}

export const ofAgent = (agentId, ...events) => events.flat().map((each) => ({ ...each, agentId }))

/** `after` is null for a deletion. With equal texts, it shows the whole file, as for `view`. */
export function diffOf(path, before, after) {
  const [old, now] = [before, after].map((text) => (text === null ? '' : `${text.replaceAll('\r\n', '\n')}\n`))
  const whole = old.split('\n').slice(0, -1)
  const same = {
    oldStart: 1,
    oldLines: whole.length,
    newStart: 1,
    newLines: whole.length,
    lines: whole.map((line) => ` ${line}`),
  }
  const hunks = (old === now ? [same] : structuredPatch('', '', old, now, '', '', { context: 3 }).hunks).map(
    ({ oldStart, oldLines, newStart, newLines, lines }) =>
      `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@\n${lines.join('\n')}\n`,
  )
  const file = `${PROJECT}/${path}`
  return `\ndiff --git a${file} b${file}\n--- a${file}\n+++ b${file}\n${hunks.join('')}`
}

export const view = (path, text, content = text) => [
  'view',
  { path },
  { result: { content, detailedContent: diffOf(path, text, text) } },
]
export const create = (path, text) => ['create', { path, file_text: text }, { result: { content: 'Created' } }]
export const edit = (path, before, after) => [
  'edit',
  { path, old_str: '', new_str: '' },
  { result: { detailedContent: diffOf(path, before, after) } },
]
export const bash = (command, possiblePaths = [], output = '', code = 0) => [
  'bash',
  { command },
  { possiblePaths, result: { content: `${output}\n<shellId: 0 completed with exit code ${code}>` } },
]

function imageOf(text) {
  return text === null
    ? { kind: 'absent' }
    : { kind: 'content', contentHash: sha256(text), backupFile: sha256(text), mode: 0o100644 }
}

/**
 * Returns the path of the log. `backups` has, by each prompt's id, `[before, after]` for each file, with null for one
 * that is absent.
 */
export function writeSession(events, { home = scratchFolder(), id = SESSION, backups = {}, project = PROJECT } = {}) {
  const folder = join(home, '.copilot/session-state', id)
  const snapshots = Object.entries(backups).map(([eventId, files]) => {
    const entries = Object.entries(files).map(([path, [before, after]]) => {
      if (before !== null) write(join(folder, 'rewind-file-snapshots/backups', sha256(before)), before)
      return [path, { path: `${project}/${path}`, preimage: imageOf(before), postimage: imageOf(after) }]
    })
    return { eventId, files: Object.fromEntries(entries) }
  })
  write(join(folder, 'rewind-file-snapshots/index.json'), JSON.stringify({ snapshots }))
  return write(join(folder, 'events.jsonl'), linesOf(events.flat()))
}
