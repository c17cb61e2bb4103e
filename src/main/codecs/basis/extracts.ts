// Extracts some agents' rows and lines from the database or the run log, which all agents of a store share.
import { basename, dirname, join } from 'node:path'
import { filesAt, isFolder } from '../../io/files.ts'
import { type Extract, linesAt } from '../../storage/extract.ts'
import { RowExtract } from '../../storage/sqlite/row-extracts.ts'
import type { BasisRef } from './records.ts'
import { isEntryLog } from './store/lone-log.ts'
import { RUNS_FILE, runLinesOf } from './store/run-log.ts'
import { type BasisTables, COLUMNS, databases } from './store/tables.ts'

function agentRows(tables: BasisTables, ids: string[]): Buffer {
  const names = (Object.keys(COLUMNS) as (keyof typeof COLUMNS)[]).filter((table) => tables.has(table))
  const agents = ids.flatMap((id) => tables.rows('agents', id, ['team_dir', 'tasks_namespace']))
  const teams = agents.map(({ team_dir }) => team_dir ?? '')
  const keys: Record<string, string[]> = {
    tasks: agents.map(({ tasks_namespace }) => tasks_namespace ?? ''),
    team_members: teams,
    team_inbox: teams,
  }
  const extract = new RowExtract(Object.fromEntries(names.map((table) => [table, COLUMNS[table]])))
  for (const table of names)
    for (const key of new Set(keys[table] ?? ids)) for (const row of tables.rows(table, key)) extract.add(table, row)
  return extract.bytes()
}

async function extractOf(store: string, ids: string[]): Promise<Extract[]> {
  if (isFolder(store)) {
    const [log] = basename(store) === 'agents' ? filesAt(dirname(store), RUNS_FILE) : []
    return log === join(dirname(store), RUNS_FILE) ? [linesAt(log, await runLinesOf(dirname(store), ids))] : []
  }
  if (isEntryLog(store)) return []
  const bytes = await databases.withTables(store, (tables) => agentRows(tables, ids))
  return [{ path: store, make: () => bytes }]
}

export async function extractsOf(refs: readonly BasisRef[]): Promise<Extract[]> {
  const extracts: Extract[] = []
  for (const [store, agents] of Map.groupBy(refs, ({ agentStore }) => agentStore))
    extracts.push(
      ...(await extractOf(
        store,
        agents.map(({ id }) => id),
      )),
    )
  return extracts
}
