// Claude Code records that spend round sums.
import { join } from 'node:path'
import { linesOf, reply, result, sessionId, write } from '../../library/testing/libraries.ts'

export const HAIKU = 'claude-haiku-4-5'
export const OPUS = 'claude-opus-4-5'

/** A call of `dollars` at Haiku's list price, and of five times that at Opus's. */
export function spent(uuid, dollars, { model = HAIKU, usage, content, ...more } = {}) {
  const message = { id: `msg_01${uuid.padEnd(22, '0')}`, model, usage: { input_tokens: dollars * 1e6, ...usage } }
  return reply(uuid, `Step ${uuid}`, {
    requestId: `req_${uuid}`,
    message: { ...message, ...(content && { content }) },
    ...more,
  })
}

/** A step that starts the subagent `agentId`, and its result. */
export function spawned(uuid, dollars, agentId, more = {}) {
  const content = [{ type: 'tool_use', id: `use-${uuid}`, name: 'Agent', input: { description: 'Look around' } }]
  const step = spent(uuid, dollars, { content, ...more })
  const message = { role: 'user', content: [{ type: 'tool_result', tool_use_id: `use-${uuid}`, content: 'Seen.' }] }
  const { cwd, timestamp } = step
  return [step, { type: 'user', uuid: `${uuid}-result`, cwd, timestamp, message, toolUseResult: { agentId } }]
}

export function writeSubagent(root, number, agentId, records) {
  const path = join(root, 'projects/-home-dev-shop', sessionId(number), 'subagents', `agent-${agentId}.jsonl`)
  const own = { isSidechain: true, agentId, sessionId: sessionId(number) }
  return write(path, linesOf(records.map((record) => ({ ...record, ...own }))))
}

/** A step at `minute` with these token counts. With `reads`, it also reads files: each name with the size of its text. */
export function cached(
  uuid,
  minute,
  [input, read, written],
  { model = HAIKU, hour = false, reads = {}, ...more } = {},
) {
  const usage = {
    input_tokens: input,
    cache_read_input_tokens: read,
    cache_creation_input_tokens: written,
    ...(hour && { cache_creation: { ephemeral_1h_input_tokens: written } }),
  }
  const files = Object.entries(reads)
  const calls = files.map(([name]) => ({
    type: 'tool_use',
    id: `use-${uuid}-${name}`,
    name: 'Read',
    input: { file_path: name },
  }))
  const second = minute * 60
  return [
    spent(uuid, 0, { model, usage, second, ...(files.length > 0 && { content: calls }), ...more }),
    ...files.map(([name, bytes]) => result(`${uuid}-${name}-result`, `${uuid}-${name}`, 'x'.repeat(bytes), { second })),
  ]
}
