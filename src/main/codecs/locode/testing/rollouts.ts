// Builds small rollouts for tests.
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { scratchFolder } from '../../../testing/environment.ts'

export const line = (type, payload, timestamp = '2026-08-01T10:00:00.000Z') =>
  `${JSON.stringify({ timestamp, type, payload })}\n`

export const header = (more = {}) =>
  line('session_meta', { schema_version: 1, session_id: 'sess-1-1', cwd: '/home/dev/shop', harness: 'claude', ...more })

export const text = (text) => ({ type: 'text', text })
export const call = (id, name, input) => ({ type: 'tool_use', id, name, input })
export const result = (id, output, isError = false) => ({
  type: 'tool_result',
  tool_use_id: id,
  content: [text(output)],
  is_error: isError,
})
export const user = (...content) => line('message', { role: 'user', content })
export const assistant = (...content) => line('message', { role: 'assistant', content })
export const usage = (tokens = {}, timestamp = undefined) => line('usage', tokens, timestamp)

/** Writes a rollout, and returns its path. */
export function rolloutOf(lines, { folder = join(scratchFolder(), '+home+dev+shop'), id = 'sess-1-1' } = {}) {
  mkdirSync(folder, { recursive: true })
  const path = join(folder, `rollout-2026-08-01T10-00-00-${id}.jsonl`)
  writeFileSync(path, lines.join(''))
  return path
}
