// An OpenCode 1.19 database after heavy use: 3,000 sessions, one of them very long, and the log that repeats their rows.
import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync, type StatementSync } from 'node:sqlite'

export const FIRST_PROMPT = 'Task 1:'
export const LAST_ANSWER = 'Every task is done.'

const PROJECT = '/home/dev/long'
const SESSIONS = 3000
const STEPS_PER_TURN = 15
const SCHEMA = `
  CREATE TABLE session (id TEXT PRIMARY KEY, project_id, parent_id, directory, path, title, version, revert,
    time_created, time_updated);
  CREATE INDEX session_parent_idx ON session (parent_id);
  CREATE TABLE message (id TEXT PRIMARY KEY, session_id, time_created, time_updated, data);
  CREATE INDEX message_session_time_created_id_idx ON message (session_id, time_created, id);
  CREATE TABLE part (id TEXT PRIMARY KEY, message_id, session_id, time_created, time_updated, data);
  CREATE INDEX part_message_id_id_idx ON part (message_id, id);
  CREATE INDEX part_session_idx ON part (session_id);
  CREATE TABLE event_sequence (aggregate_id TEXT PRIMARY KEY, seq);
  CREATE TABLE event (id TEXT PRIMARY KEY, aggregate_id, seq, type, data);
  CREATE UNIQUE INDEX event_aggregate_seq_idx ON event (aggregate_id, seq)`

const codeOf = (seed: number, lines: number): string =>
  Array.from({ length: lines }, (_, line) => `  const value${line} = await load("item-${seed}-${line}")\n`).join('')

class Writer {
  /** Of all rows' data. */
  bytes = 0
  readonly #database: DatabaseSync
  readonly #inserts = new Map<string, StatementSync>()
  #count = 0
  #session = ''

  constructor(database: DatabaseSync) {
    this.#database = database
  }

  session(title: string, directory: string, fill: () => void): void {
    const id = this.#id('ses')
    const created = this.#now()
    this.#session = id
    fill()
    this.#insert('session', id, 'global', null, directory, '', title, '1.19.5', null, created, this.#now())
    this.#insert('event_sequence', id, this.#count)
  }

  turn(prompt: string, answer: string): void {
    const diffs = [{ file: 'src/loader.js', patch: codeOf(this.#count, 300), status: 'modified' }]
    const parentID = this.#message({ role: 'user', summary: { diffs } }, [{ type: 'text', text: prompt }])
    for (let step = 0; step < STEPS_PER_TURN; step++) {
      const file = `src/loader${this.#count % 300}.js`
      const output = codeOf(this.#count, 5 + ((this.#count * 37) % 150))
      const input = { command: `sed -n 1,200p ${file}` }
      const time = { start: this.#now(), end: this.#now() + 90 }
      const state = { status: 'completed', input, output, metadata: { output, exit: 0 }, time }
      const call = { type: 'tool', tool: 'bash', callID: this.#id('call'), state }
      this.#reply(parentID, 'tool-calls', [{ type: 'reasoning', text: `Look at ${file}.` }, call])
    }
    this.#reply(parentID, 'stop', [{ type: 'text', text: answer }])
  }

  #reply(parentID: string, finish: string, parts: object[]): void {
    const tokens = { input: 900, output: 120, reasoning: 60, cache: { read: (this.#count * 131) % 200_000, write: 0 } }
    const time = { created: this.#now(), completed: this.#now() + 100 }
    const path = { cwd: PROJECT, root: PROJECT }
    const snapshot = this.#count.toString(16).padStart(40, '0')
    const model = { providerID: 'anthropic', modelID: 'claude-sonnet-5' }
    this.#message({ role: 'assistant', parentID, ...model, path, time, finish, tokens }, [
      { type: 'step-start', snapshot },
      ...parts,
      { type: 'step-finish', snapshot, reason: finish, tokens, cost: 0 },
    ])
  }

  #message(info: object, parts: readonly object[]): string {
    const id = this.#id('msg')
    this.#insert('message', id, this.#session, this.#now(), this.#now(), this.#logged(info))
    for (const part of parts)
      this.#insert('part', this.#id('prt'), id, this.#session, this.#now(), this.#now(), this.#logged(part))
    return id
  }

  #logged(record: object): string {
    const data = JSON.stringify(record)
    this.#insert('event', this.#id('evt'), this.#session, this.#count, 'message.updated.1', data)
    this.bytes += 2 * data.length
    return data
  }

  #insert(table: string, ...values: (string | number | null)[]): void {
    const sql = `INSERT INTO ${table} VALUES (${values.map(() => '?').join()})`
    const insert = this.#inserts.get(table) ?? this.#database.prepare(sql)
    this.#inserts.set(table, insert)
    insert.run(...values)
  }

  #id(kind: string): string {
    return `${kind}_${(++this.#count).toString(16).padStart(26, '0')}`
  }

  #now(): number {
    return Date.UTC(2026, 0, 1) + this.#count * 300
  }
}

/** `folder` stands for `$XDG_DATA_HOME`. */
export function writeManySessions(folder: string, count: number, more?: (writer: Writer) => void): void {
  mkdirSync(join(folder, 'opencode'))
  const database = new DatabaseSync(join(folder, 'opencode/opencode.db'))
  database.exec(`PRAGMA journal_mode = OFF; ${SCHEMA}; BEGIN`)
  const writer = new Writer(database)
  for (let number = 1; number <= count; number++)
    writer.session(`Chore ${number}`, `/home/dev/project-${number % 20}`, () => writer.turn(`Chore ${number}`, 'Done.'))
  more?.(writer)
  database.exec('COMMIT; PRAGMA journal_mode = WAL')
  database.close()
}

export function writeHeavyDatabase(folder: string, bytes: number): void {
  writeManySessions(folder, SESSIONS - 1, (writer) =>
    writer.session(`${FIRST_PROMPT} tidy the loaders`, PROJECT, () => {
      for (let [turn, isLast] = [1, false]; !isLast; turn++) {
        isLast = writer.bytes >= bytes
        writer.turn(`Task ${turn}: tidy the loaders`, isLast ? LAST_ANSWER : `Task ${turn} is done.`)
      }
    }),
  )
}
