// The notes of the library's histories. The user's own notes override those received in bundles.
import { join } from 'node:path'
import { Refusal } from '../../shared/errors.ts'
import type { HistoryNotes, NotesChange } from '../../shared/notes.ts'
import { stampOf } from '../io/files.ts'
import { noteOmission } from '../io/omissions.ts'
import { EXTRAS } from '../vault/copies/bundle.ts'
import { identityOf } from '../vault/identity.ts'
import {
  changeNotes,
  type Identity,
  notesFiles,
  notesFolder,
  readNotes,
  type StoredNotes,
  withoutPersonal,
} from '../vault/notes.ts'

type ByIdentity = Map<string, StoredNotes>

export class Notebook {
  /** Why some notes cannot be read. */
  failures: string[] = []
  readonly #home: string
  #own: ByIdentity = new Map()
  #received: ByIdentity = new Map()
  #stamp: string | undefined

  constructor(home: string) {
    this.#home = home
  }

  /**
   * `roots` are the roots of the copies that came from bundles. Returns the identities whose notes may have changed.
   */
  refresh(roots: readonly string[]): Set<string> {
    const homes = roots.map((root) => join(root, EXTRAS))
    const stamp = [stampOf(notesFolder(this.#home)), ...homes].join()
    if (stamp === this.#stamp) return new Set()
    const known = (): string[] => [...this.#own.keys(), ...this.#received.keys()]
    const before = known()
    this.#stamp = stamp
    this.failures = []
    this.#own = this.#read([this.#home])
    this.#received = this.#read(homes)
    return new Set([...before, ...known()])
  }

  /** The user's own notes merged over the received ones, as they are written to a new bundle. */
  stored({ source, id }: Identity): StoredNotes | undefined {
    if (this.#own.size + this.#received.size === 0) return undefined
    const own = this.#own.get(identityOf(source, id))
    const received = this.#received.get(identityOf(source, id))
    if (!own || !received) return own ?? (received && withoutPersonal(received))
    const bookmarks = new Map([...received.bookmarks, ...own.bookmarks])
    const comments = new Map([...received.comments, ...own.comments])
    return { ...own, name: own.name ?? received.name, note: own.note ?? received.note, bookmarks, comments }
  }

  /** The fields that the notes add to a history's library entry. `title` is the agent's own title for the history. */
  shown(history: Identity, title: string): (HistoryNotes & { title?: string; toolTitle?: string }) | undefined {
    const notes = this.stored(history)
    if (!notes) return undefined
    const { starred, name, note } = notes
    const receivedNote = this.#received.get(identityOf(history.source, history.id))?.note
    const bookmarks = [...notes.bookmarks].flatMap(([node, text]) => (text === null ? [] : { node, text }))
    const comments = [...notes.comments.values()].filter((comment) => comment !== null)
    return {
      ...(name && { title: name, toolTitle: title }),
      ...(starred && { starred }),
      ...(note && { note }),
      ...(note && receivedNote && !note.includes(receivedNote) && { receivedNote }),
      ...(bookmarks.length > 0 && { bookmarks }),
      ...(comments.length > 0 && { comments }),
    }
  }

  /** Saves the change. It is visible after the next `refresh`. */
  async change(history: Identity, change: NotesChange): Promise<void> {
    const received = this.#received.get(identityOf(history.source, history.id))
    await changeNotes(this.#home, history, change, received)
    this.#stamp = undefined
  }

  #read(homes: readonly string[]): ByIdentity {
    const all: ByIdentity = new Map()
    for (const path of homes.flatMap(notesFiles)) {
      try {
        const notes = readNotes(path)
        all.set(identityOf(notes.source, notes.id), notes)
      } catch (error) {
        if (!(error instanceof Refusal)) throw error
        this.failures.push(error.message)
        noteOmission(path, error.message)
      }
    }
    return all
  }
}
