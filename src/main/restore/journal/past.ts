// What became of each restore. It is worked out from the records, so that no crash can leave it out of step.
import { Refusal } from '../../../shared/errors.ts'
import type { PastRestore } from '../../../shared/restore.ts'
import { NewerJournal, type RestoreRecord } from './format.ts'
import type { Journal } from './journal.ts'

export interface PastEntry {
  restore: PastRestore
  /** Why its record cannot be read. */
  damage: string | null
}

function tryRead(journal: Journal, id: string): RestoreRecord | Refusal {
  try {
    return journal.read(id)
  } catch (error) {
    if (error instanceof Refusal && !(error instanceof NewerJournal)) return error
    throw error
  }
}

function damagedEntry(id: string, damage: string): PastEntry {
  const title = `Unreadable: ${damage}`
  return { restore: { id, title, time: 0, root: null, files: 0, state: 'done', undoes: null }, damage }
}

/** Newest first, without the one that a live process is applying. Needs no lock. */
export function pastOf(journal: Journal): PastEntry[] {
  const entries: PastEntry[] = []
  const undone = new Set<string>()
  const partlyUndone = new Set<string>()
  for (const id of journal.ids().reverse()) {
    const record = tryRead(journal, id)
    // In this order: a restore that ends meanwhile leaves its mark, or removes its record, before it unlocks.
    if (!journal.isDone(id) && journal.isRunning(id)) continue
    const done = journal.isDone(id)
    if (!journal.has(id)) continue
    if (record instanceof Refusal) {
      entries.push(damagedEntry(id, record.message))
      continue
    }
    const { title, time, root, changes, undoes } = record
    const state = undone.has(id) ? 'undone' : done || partlyUndone.has(id) ? 'done' : 'unfinished'
    if (undoes && state === 'done') (undoes.whole && done ? undone : partlyUndone).add(undoes.id)
    const restore = { id, title, time, root, files: changes.length, state, undoes: undoes?.id ?? null } as const
    entries.push({ restore, damage: null })
  }
  return entries
}

/** What to know about the journal before any restore, other than about restore `except`. */
export function journalWarnings(past: readonly PastEntry[], except?: string): string[] {
  return past.flatMap(({ restore: { id, title, state }, damage }) => {
    if (damage) return `Restore ${id} cannot be undone: ${damage}`
    return state === 'unfinished' && id !== except ? `Restore ${id} (${title}) is unfinished.` : []
  })
}

/** By default the newest. */
export function findPast(past: readonly PastEntry[], id: string | undefined): PastRestore {
  const entry = past.find(({ restore }) => restore.id === (id ?? restore.id))
  if (!entry) throw new Refusal(id === undefined ? 'There is no restore to undo.' : `There is no past restore ${id}.`)
  if (entry.damage) throw new Refusal(`The record of restore ${entry.restore.id} cannot be read: ${entry.damage}`)
  return entry.restore
}
