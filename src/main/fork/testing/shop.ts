// A session of three turns in a real project, and an engine that sees it.
import fs from 'node:fs'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { writeCall } from '../../codecs/claude-code/testing/file-calls.ts'
import { linesOf, prompt, put, reply, SESSION } from '../../codecs/claude-code/testing/transcripts.ts'
import { GIT_INIT } from '../../files/git/testing/repositories.ts'
import { recordedSession } from '../../recorder/testing/sessions.ts'
import { slashed } from '../../testing/system.ts'

export const ATTEMPT = SESSION.replace(/^1+/, '77777777')
export const TOKEN = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`

/** The files as they are before the second prompt. `README` and `notes` hold work from before the session. */
export const BEFORE_SECOND = {
  '.env': 'KEY=1\n',
  '.gitignore': '.env\nout/\n',
  README: 'shop\nwork in progress\n',
  notes: 'mine\n',
  'out/built': 'built\n',
  'src/cart.js': 'total = 1\n',
  'src/tax.js': 'tax = 0\n',
}

export const filesIn = (folder) =>
  Object.fromEntries(
    fs
      .readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => slashed(join(entry.parentPath, entry.name).slice(folder.length + 1)))
      .filter((path) => !/^\.git(\/|$)/.test(path))
      .map((path) => [path, fs.readFileSync(join(folder, path), 'utf8')]),
  )

/** A file's times can lag a few milliseconds behind the clock. */
export const settle = () => setTimeout(15)

/** Its prompts are `first`, `second` and `third`. It commits in the first two turns, if it `hasGit`. */
export async function shopSession({ hasGit = true, ...options } = {}) {
  const files = {
    '.gitignore': '.env\nout/\n',
    README: 'shop\n',
    'src/cart.js': 'total = 0\n',
    'src/tax.js': 'tax = 0\n',
  }
  const session = recordedSession(files, { isRecorded: false, ...options })
  const commit = (node) => hasGit && session.bash(node, `git commit -qm ${node} src`)
  if (hasGit) session.byHand(GIT_INIT)
  session.byHand('echo KEY=1 > .env; echo work in progress >> README; echo mine > notes')
  await session.prompt('first', `Fix the total. The key is ${TOKEN}`)
  await session.edit('total', 'src/cart.js', '0', '1')
  await session.bash('build', 'mkdir out && echo built > out/built')
  await commit('Total')
  await session.say('one')
  await session.prompt('second', 'Add the tax\nof 5 percent')
  await settle()
  await session.edit('tax', 'src/tax.js', '0', '5')
  await session.write('rates', 'src/rates.js', 'rates\n')
  await commit('Tax')
  await session.say('two')
  await session.prompt('third', 'Round it')
  await session.edit('round', 'src/cart.js', '1', '2')
  await session.say('three')
  return { ...session, git: (args) => session.byHand(`git ${args}`).toString().trim() }
}

/** Does what Claude Code does with a fork's command: copies the conversation, and then works in the new folder. */
export async function continueIn({ folder, summary }, home, path = join(folder, 'src/tax.js')) {
  const before = fs.readFileSync(path, 'utf8')
  const copy = fs.readFileSync(join(summary, '../conversation.jsonl'), 'utf8').trimEnd().split('\n')
  put(path, 'tax = 7\n')
  await settle()
  const usage = { input_tokens: 10, output_tokens: 20 }
  const own = [
    prompt('again', 'Add a tax of 7 percent', { parentUuid: JSON.parse(copy.at(-1)).uuid }),
    ...writeCall('seven', path, before, 'tax = 7\n'),
    reply('done', 'Done.', { stop_reason: 'end_turn', usage }),
  ].map((record) => ({ ...record, timestamp: new Date().toISOString() }))
  const file = join(home, '.claude/projects', folder.replace(/[^A-Za-z0-9]/g, '-'), `${ATTEMPT}.jsonl`)
  fs.utimesSync(put(file, linesOf([...copy, ...own], folder).join('')), 1e9, 1e9)
}
