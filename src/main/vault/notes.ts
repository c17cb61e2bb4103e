// Stores each history's notes in one file, named after its source and id, so that the notes apply to every copy of it.
import fs from 'node:fs'
import { join } from 'node:path'
import { Refusal } from '../../shared/errors.ts'
import { MAX_LENGTH, type NotesChange } from '../../shared/notes.ts'
import type { FileVersions } from '../../shared/review.ts'
import { lstatOf, namesIn } from '../io/files.ts'
import { readJson } from '../storage/json.ts'
import { arr, isObject, type Json, obj, str } from '../storage/shape.ts'
import { withLock } from '../storage/sqlite/lock.ts'
import { makeFolder, writeAtomically } from './disk.ts'
import { identityHash } from './identity.ts'
import { commentsIn, type StoredComments, viewedIn, withViewed } from './review-notes.ts'

const FORMAT_VERSION = 1
const LOCKING = {
  kind: 'exclusive',
  patienceMs: 10_000,
  whenBusy: 'Another Backtrail process is saving notes. Try again.',
} as const

export interface Identity {
  source: string
  id: string
}

/** An undefined field was never set by the user, so the value from a bundle's notes is shown instead. */
export interface StoredNotes extends Identity {
  starred: boolean
  name: string | undefined
  note: string | undefined
  /** The text of each bookmark, by node id. Null marks a bookmark from a bundle that the user removed. */
  bookmarks: Map<string, string | null>
  comments: StoredComments
  viewed: FileVersions[]
  reviewedUpTo: string | undefined
}

/** `home` is Backtrail's own folder, or the folder with the same layout inside a bundle. */
export const notesFolder = (home: string): string => join(home, 'notes')
export const notesRoute = ({ source, id }: Identity): string => join('notes', `${identityHash(source, id)}.json`)

export const notesFiles = (home: string): string[] =>
  namesIn(notesFolder(home)).flatMap((name) => (/^[0-9a-f]{20}\.json$/.test(name) ? join(notesFolder(home), name) : []))

function recordAt(path: string): Json {
  const record = readJson(path)
  if (!isObject(record) || record.version !== FORMAT_VERSION || !str(record.source) || !str(record.id))
    throw new Refusal(`${path} is damaged, or was written by a newer version of Backtrail.`)
  return record
}

function notesIn(record: Json): StoredNotes {
  const text = (value: unknown): string | undefined => str(value)?.slice(0, MAX_LENGTH.text)
  const bookmarks = arr(record.bookmarks).map(obj)
  return {
    source: String(record.source),
    id: String(record.id),
    starred: record.starred === true,
    name: str(record.name)?.slice(0, MAX_LENGTH.name),
    note: text(record.note),
    bookmarks: new Map(
      bookmarks.flatMap((each) => (str(each.node) ? [[String(each.node), text(each.text) ?? null]] : [])),
    ),
    comments: commentsIn(record.comments),
    viewed: viewedIn(record.viewed),
    reviewedUpTo: str(record.reviewedUpTo),
  }
}

/** Throws a `Refusal` that names the file. */
export const readNotes = (path: string): StoredNotes => notesIn(recordAt(path))

export function notesText({ bookmarks, comments, ...notes }: StoredNotes, unknownFields: Json = {}): string {
  const lists = {
    bookmarks: [...bookmarks].map(([node, text]) => ({ node, text })),
    comments: [...comments].map(([id, comment]) => comment ?? { id, text: null }),
  }
  return `${JSON.stringify({ version: FORMAT_VERSION, ...unknownFields, ...notes, ...lists }, null, 2)}\n`
}

/** The star and what was viewed are one user's own, and do not pass through a bundle. */
export function withoutPersonal(notes: StoredNotes): StoredNotes {
  return { ...notes, starred: false, viewed: [], reviewedUpTo: undefined }
}

export function isStarred(home: string, identity: Identity): boolean {
  const path = join(home, notesRoute(identity))
  return lstatOf(path) !== null && readNotes(path).starred
}

function requireWithinLimits({ name = '', note = '', bookmark, comments = [] }: NotesChange): void {
  if (name.length > MAX_LENGTH.name) throw new Refusal(`A name can have ${MAX_LENGTH.name} characters at most.`)
  if (Math.max(note.length, bookmark?.text?.length ?? 0, ...comments.map(({ text }) => text.length)) > MAX_LENGTH.text)
    throw new Refusal(`A note or comment can have ${MAX_LENGTH.text.toLocaleString('en-US')} characters at most.`)
}

function changeReview(notes: StoredNotes, change: NotesChange, received: StoredNotes | undefined): void {
  const { comments = [], removedComment, viewed, reviewedUpTo = notes.reviewedUpTo } = change
  for (const comment of comments) notes.comments.set(comment.id, comment)
  if (removedComment !== undefined) {
    if (received?.comments.has(removedComment)) notes.comments.set(removedComment, null)
    else notes.comments.delete(removedComment)
  }
  if (viewed) notes.viewed = withViewed(notes.viewed, viewed.change, viewed.isOn)
  notes.reviewedUpTo = reviewedUpTo
}

/** A file that cannot be read is never overwritten. `received` are the history's notes from a bundle. */
export async function changeNotes(
  home: string,
  { source, id }: Identity,
  change: NotesChange,
  received: StoredNotes | undefined,
): Promise<void> {
  requireWithinLimits(change)
  makeFolder(notesFolder(home))
  await withLock(join(notesFolder(home), 'lock'), LOCKING, () => {
    const path = join(home, notesRoute({ source, id }))
    const record = lstatOf(path) ? recordAt(path) : { source, id }
    const notes = notesIn(record)
    const { starred = notes.starred, name = notes.name, note = notes.note, bookmark } = change
    if (bookmark) notes.bookmarks.set(bookmark.node, bookmark.text)
    if (bookmark?.text === null && !received?.bookmarks.has(bookmark.node)) notes.bookmarks.delete(bookmark.node)
    changeReview(notes, change, received)
    writeAtomically(path, notesText({ ...notes, starred, name: name?.replace(/\s+/g, ' ').trim(), note }, record))
  })
}

export function removeNotes(home: string, identity: Identity): void {
  fs.rmSync(join(home, notesRoute(identity)), { force: true })
}
