// Builds small stores for tests.
import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { scratchFolder } from '../../../testing/environment.ts'

export const SESSION = '11111111-2222-4333-8444-555555555555'
const PROJECT = '/home/dev/shop'

export const prompt = (uuid, content, more = {}) => ({ type: 'user', uuid, message: { content }, ...more })

/** `content` is text, or blocks. */
export const reply = (uuid, content, message = {}, more = {}) => ({
  type: 'assistant',
  uuid,
  message: { id: `msg-${uuid}`, model: 'model', content, ...message },
  ...more,
})

/** A call with the id `uuid`, and its result with the id `uuid-result`. */
export const toolCall = (uuid, name, input, { output = 'done', detail, isError } = {}) => [
  reply(uuid, [{ type: 'tool_use', id: `use-${uuid}`, name, input }]),
  prompt(`${uuid}-result`, [{ type: 'tool_result', tool_use_id: `use-${uuid}`, content: output, is_error: isError }], {
    toolUseResult: detail,
  }),
]

/** `backups` gives each tracked path its backup's name, or null. */
export const checkpoint = (messageId, backups) => ({
  type: 'file-history-snapshot',
  messageId,
  snapshot: {
    messageId,
    trackedFileBackups: Object.fromEntries(
      Object.entries(backups).map(([path, backupFileName]) => [path, { backupFileName }]),
    ),
  },
})

export const spilled = (path) => `<persisted-output>\nFull output saved to: ${path}\n\nPreview`

/** Each record with a `uuid` follows the one before it, unless it names a parent. A string is written as a raw line. */
export function linesOf(records, cwd = PROJECT) {
  let previous = null
  return records.flat().map((record) => {
    if (typeof record === 'string') return `${record}\n`
    const whole = record.uuid ? { parentUuid: previous, cwd, sessionId: SESSION, ...record } : record
    previous = record.uuid ?? previous
    return `${JSON.stringify(whole)}\n`
  })
}

export function put(path, content) {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, content)
  return path
}

/** Writes a session, and its backups by name, into a new `.claude` folder or into `home`. */
export function sessionOf(records, options = {}) {
  const { cwd = PROJECT, id = SESSION, backups = {}, home = join(scratchFolder(), '.claude') } = options
  const project = join(home, 'projects', options.folder ?? cwd.replace(/[^A-Za-z0-9]/g, '-'))
  for (const [name, content] of Object.entries(backups)) put(join(home, 'file-history', id, name), content)
  return { home, project, path: put(join(project, `${id}.jsonl`), linesOf(records, cwd).join('')) }
}
