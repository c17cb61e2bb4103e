// The newest runs as the window last listed them. Home shows them at the next launch, until the engine has started and
// listed the stores. This is a JSON file, so that Electron's main process need not load SQLite to read it.
import { readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import type { LibraryEntry } from '../../shared/library.ts'
import { writeAtomically } from '../vault/disk.ts'
import { READER } from './reader.ts'

const fileIn = (home: string): string => join(home, 'catalogue', 'last-listed.json')

/** Empty if the file is missing or damaged, or if another build wrote it. */
export function readLastListed(home: string): LibraryEntry[] {
  try {
    const { reader, entries } = JSON.parse(readFileSync(fileIn(home), 'utf8'))
    return reader === READER && Array.isArray(entries) ? entries : []
  } catch {
    return []
  }
}

/** The user's own text is not copied, because it can be deleted while no window is open to update this file. */
const withoutNotes = ({ note, receivedNote, bookmarks, comments, ...entry }: LibraryEntry): LibraryEntry => entry

/** Leaves out the runs that are in progress, whose status is sure to be out of date by the next launch. */
export function writeLastListed(home: string, entries: readonly LibraryEntry[]): void {
  const ended = entries.filter(({ status }) => status !== 'running').map(withoutNotes)
  try {
    writeAtomically(fileIn(home), JSON.stringify({ reader: READER, entries: ended }), false)
  } catch {
    // Without the file, Home waits for the engine.
  }
}

export function forgetLastListed(home: string): void {
  rmSync(fileIn(home), { force: true })
}
