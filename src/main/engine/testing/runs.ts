// A Claude Code session beside the real project that it worked on.
import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { bashCall, editCall, readCall, writeCall } from '../../codecs/claude-code/testing/file-calls.ts'
import { prompt, put, SESSION, sessionOf } from '../../codecs/claude-code/testing/transcripts.ts'
import { scratchFolder } from '../../testing/environment.ts'

export const numbered = (count, name = 'line') =>
  Array.from({ length: count }, (_, index) => `${name} ${index + 1}\n`).join('')

/** Each call changes the disk and is recorded. `form` turns a text with LF endings into the bytes of its file. */
export function newRun(files, { folder = scratchFolder(), form = (text) => text } = {}) {
  const cwd = join(folder, 'project')
  fs.mkdirSync(cwd, { recursive: true })
  const records = []
  const texts = new Map()
  const at = (name) => join(cwd, name)
  const save = (name, text, bytes = form(text)) => {
    texts.set(name, text)
    put(at(name), bytes)
  }
  for (const [name, text] of Object.entries(files)) save(name, text)
  return {
    cwd,
    text: (name) => texts.get(name),
    onDisk: (name) => (fs.existsSync(at(name)) ? fs.readFileSync(at(name), 'utf8') : null),
    byHand: (name, from, to) => save(name, texts.get(name).replace(from, to)),
    prompt: (id, words = id) => records.push(prompt(id, words)),
    read: (id, name) => records.push(readCall(id, at(name), texts.get(name))),
    /** With `isLarge` the result has only the patch. */
    edit(id, name, from, to, isLarge = false) {
      records.push(editCall(id, at(name), texts.get(name), from, to, isLarge))
      save(name, texts.get(name).replace(from, to))
    },
    write(id, name, text) {
      records.push(writeCall(id, at(name), texts.get(name), text))
      save(name, text, text)
    },
    /** Records a command, and does not run it. */
    command: (id, text) => records.push(bashCall(id, text)),
    remove(id, name) {
      records.push(bashCall(id, `rm ${name}`))
      fs.rmSync(at(name))
      texts.delete(name)
    },
    move(id, from, to) {
      records.push(bashCall(id, `mv ${from} ${to}`))
      fs.mkdirSync(dirname(at(to)), { recursive: true })
      fs.renameSync(at(from), at(to))
      texts.set(to, texts.get(from)).delete(from)
    },
    /** Writes the session, long finished. */
    finish() {
      const { path } = sessionOf(records, { cwd, home: join(folder, '.claude') })
      fs.utimesSync(path, 1e9, 1e9)
      return { id: SESSION, path }
    },
  }
}
