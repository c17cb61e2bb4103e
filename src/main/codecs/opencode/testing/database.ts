// Unpacks a recorded 1.x store, which tests then write to as OpenCode would.
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { onTestFinished } from 'vitest'
import { unpack } from '../../../testing/fixtures.ts'

export const DATA = '.local/share/opencode'
export const TIDES = 'ses_d4e5f1ce8ffedU2o7sBmXGg5uU'

export function tides(into) {
  const root = unpack('opencode-edits', into)
  const path = join(root, DATA, 'opencode.db')
  const database = new DatabaseSync(path, { enableForeignKeyConstraints: false })
  onTestFinished(() => database.isOpen && database.close())
  let clock = database.prepare('SELECT max(time_updated) AS time FROM part').get().time

  function run(sql, ...values) {
    database.prepare(sql).run(...values)
    database.prepare('UPDATE event_sequence SET seq = seq + 1 WHERE aggregate_id = ?').run(TIDES)
  }
  function upsert(table, data, ...keys) {
    const marks = keys.map(() => '?').join()
    const again = 'ON CONFLICT DO UPDATE SET data = excluded.data, time_updated = excluded.time_updated'
    clock++
    run(`INSERT INTO ${table} VALUES (${marks}, ?, ?, ?) ${again}`, ...keys, clock, clock, JSON.stringify(data))
  }
  return {
    root,
    path,
    database,
    run,
    message: (id, data) => upsert('message', data, id, TIDES),
    part: (id, message, data) => upsert('part', data, id, message, TIDES),
  }
}
