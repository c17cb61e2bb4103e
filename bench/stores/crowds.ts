// For each source, a store of many short histories, and the least that its tool writes when one of them grows.
import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { appendFileSync } from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { deflateSync } from 'node:zlib'
import { isolatedEnv } from '../../src/main/testing/environment.ts'
import { writeManyAgents } from './basis.ts'
import { jsonLines, writeInto } from './generated.ts'
import { writeManySessions } from './opencode.ts'

/** Fills `folder`, and gives the function that makes one history grow. */
export type Crowd = (folder: string, count: number) => (round: number) => void

const PROJECT = '/home/dev/shop'
const TIME = '2026-01-01T00:00:00.000Z'

const hex = (number: number): string => number.toString(16).padStart(8, '0')
const uuidOf = (number: number): string => `${hex(number)}-0000-4000-a000-000000000000`
const sha256 = (text: string): string => createHash('sha256').update(text).digest('hex')

function ofTranscripts(
  routeOf: (id: string) => string,
  headOf: (id: string) => object[],
  promptOf: (number: number) => object,
): Crowd {
  return (folder, count) => {
    const pathOf = (number: number): string => join(folder, routeOf(uuidOf(number)))
    for (let number = 1; number <= count; number++)
      writeInto(pathOf(number), jsonLines([...headOf(uuidOf(number)), promptOf(number)]))
    return (round) => appendFileSync(pathOf(1), jsonLines([promptOf(count + round + 1)]))
  }
}

function inDatabase(path: string, sql: string): void {
  const database = new DatabaseSync(path)
  database.exec(sql)
  database.close()
}

const lernie: Crowd = (folder, count) => {
  const idOf = (number: number): string => `20260101T000000Z-${hex(number)}`
  const git = (words: string[], input?: string): unknown =>
    execFileSync('git', ['--git-dir', join(folder, 'repo.git'), ...words], {
      env: isolatedEnv(`${folder}-home`),
      input,
    })
  const commit = (number: number, from = ''): string =>
    `commit refs/heads/agents/${idOf(number)}\ncommitter lernie <> 1767225600 +0000\ndata 4\nstep\n${from}\n`
  const step = (number: number, name: number): void =>
    writeInto(join(folder, 'steps', idOf(number), String(name).padStart(3, '0'), 'request.json'), '{"messages":[]}')
  const numbers = Array.from({ length: count }, (_, index) => index + 1)
  git(['init', '--quiet', '--bare'])
  git(['fast-import', '--quiet'], numbers.map((number) => commit(number)).join(''))
  for (const number of numbers) step(number, 1)
  return (round) => {
    git(['fast-import', '--quiet'], commit(1, `from refs/heads/agents/${idOf(1)}^0\n`))
    step(1, round + 2)
  }
}

const zenith: Crowd = (folder, count) => {
  const save = (number: number, seq: number): void => {
    const document = join(folder, 'docs', `01KZ3NRPBR07C9AHTD${hex(number).toUpperCase()}`)
    const content = `zenith version=1 {\n  rect id="box" x=${seq} y=0 w=100 h=100\n}\n`
    const snapshot = sha256(content)
    writeInto(join(document, 'objects', snapshot.slice(0, 2), snapshot.slice(2)), deflateSync(content))
    writeInto(join(document, 'session/state.json'), JSON.stringify({ head: `r${seq}` }))
    const record = { id: `r${seq}`, seq, parent: seq > 0 ? `r${seq - 1}` : undefined, snapshot, op_kind: 'tx.apply' }
    appendFileSync(join(document, 'session/journal.jsonl'), jsonLines([record]))
  }
  for (let number = 1; number <= count; number++) save(number, 0)
  return (round) => save(1, round + 1)
}

export const CROWDS: Record<string, Crowd> = {
  'claude-code': ofTranscripts(
    (id) => `projects/-home-dev-shop/${id}.jsonl`,
    () => [],
    (at) => ({
      type: 'user',
      uuid: uuidOf(at),
      cwd: PROJECT,
      timestamp: TIME,
      message: { role: 'user', content: 'Go' },
    }),
  ),
  codex: ofTranscripts(
    (id) => `sessions/2026/01/01/rollout-2026-01-01T00-00-00-${id}.jsonl`,
    (id) => [{ timestamp: TIME, type: 'session_meta', payload: { id, cwd: PROJECT, originator: 'codex_exec' } }],
    () => ({ timestamp: TIME, type: 'event_msg', payload: { type: 'user_message', message: 'Go' } }),
  ),
  gemini: ofTranscripts(
    (id) => `.gemini/tmp/shop/chats/session-2026-01-01T00-00-${id.slice(0, 8)}.jsonl`,
    (sessionId) => [{ sessionId, projectHash: sha256(PROJECT), startTime: TIME }],
    (at) => ({ id: uuidOf(at), timestamp: TIME, type: 'user', content: [{ text: 'Go' }] }),
  ),
  pi: ofTranscripts(
    (id) => `.pi/agent/sessions/--home-dev-shop--/2026-01-01T00-00-00-000Z_${id}.jsonl`,
    (id) => [{ type: 'session', version: 3, id, timestamp: TIME, cwd: PROJECT }],
    (at) => ({ type: 'message', id: hex(at), timestamp: TIME, message: { role: 'user', content: 'Go' } }),
  ),
  locode: ofTranscripts(
    (id) => `.locode/sessions/+home+dev+shop/rollout-2026-01-01T00-00-00-sess-${id.slice(0, 8)}.jsonl`,
    (id) => [
      {
        timestamp: TIME,
        type: 'session_meta',
        payload: { schema_version: 1, session_id: `sess-${id.slice(0, 8)}`, cwd: PROJECT },
      },
    ],
    () => ({ timestamp: TIME, type: 'message', payload: { role: 'user', content: [{ type: 'text', text: 'Go' }] } }),
  ),
  opencode(folder, count) {
    writeManySessions(folder, count)
    return () =>
      inDatabase(join(folder, 'opencode/opencode.db'), 'UPDATE event_sequence SET seq = seq + 1 WHERE rowid = 1')
  },
  basis(folder, count) {
    writeManyAgents(folder, count, 4)
    return () =>
      inDatabase(join(folder, 'runtime.sqlite'), 'UPDATE agent_memory SET revision = revision + 1 WHERE rowid = 1')
  },
  lernie,
  zenith,
}
