// Real libraries on scratch folders, and small Claude Code sessions to fill them.
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { onTestFinished } from 'vitest'
import { scratchFolder } from '../../testing/environment.ts'
import { Library } from '../library.ts'

/** The bundle that testing/bundle.ts made. Without one, Node runs the TypeScript source as it is. */
export const WORKER_FILE = process.env.BACKTRAIL_TEST_WORKER ?? join(import.meta.dirname, '../worker.ts')

export const hostIn = (home = scratchFolder(), env = {}, platform = 'linux') => ({ home, env, platform })

/**
 * A library with the places added and summarized. `shown` holds what a window would show, built only from change
 * events.
 */
export async function libraryOf(places, { home = scratchFolder(), host = hostIn() } = {}) {
  const shown = new Map()
  const onChange = ({ entries, removed }) => {
    for (const key of removed) shown.delete(key)
    for (const entry of entries) shown.set(entry.key, entry)
  }
  const library = new Library({ host, home, workerFile: WORKER_FILE, onChange })
  onTestFinished(() => library.close())
  for (const place of places) await library.add(place)
  await library.summarize()
  return Object.assign(library, { shown })
}

export const titlesOf = (entries) => [...entries.values()].map(({ title }) => title).sort()

export const START = Date.UTC(2026, 0, 1)

const record = (type, uuid, content, { second = 0, message, ...more } = {}) => ({
  type,
  uuid,
  cwd: '/home/dev/shop',
  timestamp: new Date(START + second * 1000).toISOString(),
  message: { role: type, content, ...message },
  ...more,
})

/** A record with no `parentUuid` follows the one before it. */
export const prompt = (uuid, text, more) => record('user', uuid, text, more)
export const reply = (uuid, text, more) => record('assistant', uuid, [{ type: 'text', text }], more)
export const call = (uuid, name, input, more) =>
  record('assistant', uuid, [{ type: 'tool_use', id: `use-${uuid}`, name, input }], more)
export const result = (uuid, callUuid, content, { isError = false, ...more } = {}) =>
  record('user', uuid, [{ type: 'tool_result', tool_use_id: `use-${callUuid}`, content, is_error: isError }], more)

export const linesOf = (records) => records.map((value) => `${JSON.stringify(value)}\n`).join('')

export const sessionId = (number) => `${String(number).padStart(8, '0')}-0000-4000-a000-000000000000`

export function write(path, content) {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, content)
  return path
}

/** `root` is used as the .claude folder. Returns the path of the session's file. */
export function writeSession(root, number, records, project = '-home-dev-shop') {
  return write(join(root, 'projects', project, `${sessionId(number)}.jsonl`), linesOf(records))
}

export function append(path, ...records) {
  appendFileSync(path, linesOf(records))
}

/** A prompt that becomes the title, and its answer. */
export const chat = (title, more) => [prompt('p', title, more), reply('r', 'Done.', more)]
