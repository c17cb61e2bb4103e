// Small sessions, recorded as Gemini CLI records them.
import { join } from 'node:path'
import { sha256 } from '../../../io/files.ts'
import { scratchFolder } from '../../../testing/environment.ts'
import { put } from '../../claude-code/testing/transcripts.ts'

export const ID = '0a1b2c3d-0000-4000-8000-000000000000'
export const PROJECT = '/home/dev/shop'

let seconds = 0
const now = () => new Date(Date.UTC(2026, 0, 1, 0, 0, seconds++)).toISOString()

export const header = (more) => ({ sessionId: ID, projectHash: sha256(PROJECT), startTime: now(), ...more })
export const message = (id, type, content, more) => ({ id, timestamp: now(), type, content, ...more })
export const prompt = (id, text = id, more = {}) => message(id, 'user', [{ text }], more)
export const reply = (id, text = 'Done', more = {}) =>
  message(id, 'gemini', text, { model: 'gemini-3-pro', tokens: { input: 10, output: 1 }, ...more })
export const step = (id, ...toolCalls) => reply(id, '', { toolCalls })

export const call = (id, name, args, output = '', more = {}) => ({
  id,
  name,
  args,
  result: [{ functionResponse: { id, name, response: { output } } }],
  resultDisplay: '',
  status: 'success',
  ...more,
})

/** `before` is null for a new file. */
export const edit = (id, name, path, before, newContent, more = {}) =>
  call(id, name, { file_path: path }, 'ok', {
    resultDisplay: {
      filePath: `${PROJECT}/${path}`,
      originalContent: before ?? '',
      newContent,
      isNewFile: before === null,
    },
    ...more,
  })

export const shell = (id, command, output = 'Output: (empty)\nProcess Group PGID: 7', more = {}) =>
  call(id, 'run_shell_command', { command }, output, more)

export const lines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('')
export const nameAt = (minute, extension = 'jsonl') => `session-2026-01-01T00-${minute}-${ID.slice(0, 8)}.${extension}`

/** Creates a home with these files, whose paths are relative to `tmp`. */
export function homeWith(files) {
  const home = join(scratchFolder(), '.gemini')
  for (const [path, content] of Object.entries(files))
    put(join(home, 'tmp', path), Array.isArray(content) ? lines(content) : content)
  return home
}

export const SESSION = `shop/chats/${nameAt('00')}`

export const homeOf = (records, others = {}) =>
  homeWith({ 'shop/.project_root': PROJECT, [SESSION]: [header(), ...records], ...others })
