// A user whose Claude Code has one session, which a test can write again, cut or delete.
import fs from 'node:fs'
import { join } from 'node:path'
import { prompt, reply, SESSION, sessionOf } from '../../codecs/claude-code/testing/transcripts.ts'
import { hostIn } from '../../library/testing/libraries.ts'
import { newUser } from '../../testing/command.ts'
import { newEngine } from '../../testing/engine.ts'
import { filesIn } from '../../testing/fixtures.ts'

const START = Date.parse('2026-03-01T10:00:00Z')

export const at = (minute) => ({ timestamp: new Date(START + minute * 60_000).toISOString() })

export const turn = (number, words = `question ${number}`) => [
  prompt(`ask-${number}`, words, at(2 * number)),
  reply(`say-${number}`, `answer ${number}`, { stop_reason: 'end_turn' }, at(2 * number + 1)),
]

export const turns = (count) => Array.from({ length: count }, (_, number) => turn(number)).flat()

export function newKeeper() {
  const user = newUser()
  const store = join(user.home, '.claude')
  const engine = () => newEngine(hostIn(user.home), undefined, user.state)
  return {
    ...user,
    store,
    engine,
    write: (records, options) => sessionOf(records, { home: store, ...options }),
    deleteStore: () => fs.rmSync(store, { recursive: true }),
    keep: async (name, paths) => (await engine().keeping()).keep(name, paths),
    list: (paths) => engine().list(paths),
    nodes: async (id = SESSION, paths) => (await engine().open(id, paths)).tree.nodes.map((node) => node.id),
    vaultBytes: () => filesIn(join(user.state, 'vault')).reduce((sum, path) => sum + fs.statSync(path).size, 0),
  }
}
