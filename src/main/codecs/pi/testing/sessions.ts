// Small sessions, recorded as pi records them.
import { join } from 'node:path'
import { scratchFolder } from '../../../testing/environment.ts'
import { put } from '../../claude-code/testing/transcripts.ts'

export const PROJECT = '/home/dev/shop'
export const NAME = '2026-01-01T00-00-00-000Z_named.jsonl'

let seconds = 0
const now = () => new Date(Date.UTC(2026, 0, 1, 0, 0, seconds++)).toISOString()

export const header = (more) => ({ type: 'session', version: 3, id: 'one', timestamp: now(), cwd: PROJECT, ...more })
/** Without a `parentId`, it follows the entry before it. */
export const entry = (id, type, more) => ({ type, id, timestamp: now(), ...more })
export const said = (id, role, more) => entry(id, 'message', { message: { role, ...more } })
export const prompt = (id) => said(id, 'user', { content: id })
export const reply = (id, more) =>
  said(id, 'assistant', {
    content: [{ type: 'text', text: id }],
    model: 'm',
    usage: { input: 10 },
    stopReason: 'stop',
    ...more,
  })

/** A call without `text` has no result. */
export function step(id, ...calls) {
  const content = calls.map(([name, input], place) => ({
    type: 'toolCall',
    id: `call${place}`,
    name,
    arguments: input,
  }))
  const results = calls.flatMap(([toolName, , text, more], place) =>
    text === undefined
      ? []
      : said(`${id}-${place}`, 'toolResult', {
          toolCallId: `call${place}`,
          toolName,
          content: [{ type: 'text', text }],
          isError: false,
          ...more,
        }),
  )
  return [reply(id, { content, stopReason: 'toolUse' }), ...results]
}

/** Writes a session into `home`, or into a new one. */
export function homeOf(records, path = `--home-dev-shop--/${NAME}`, home = join(scratchFolder(), '.pi/agent')) {
  put(
    join(home, 'sessions', path),
    records
      .flat()
      .map((record) => `${JSON.stringify(record)}\n`)
      .join(''),
  )
  return home
}
