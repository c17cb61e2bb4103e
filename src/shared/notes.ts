// What the user has written about a history. docs/notes.md has the format.

export const LONGEST = { name: 300, text: 100_000 }

export interface Bookmark {
  node: string
  /** It may be empty. */
  text: string
}

/** Each field is absent where there is nothing to say. */
export interface HistoryNotes {
  starred?: true
  note?: string
  /** The note that came in a bundle, where the user has another of their own. */
  receivedNote?: string
  bookmarks?: Bookmark[]
}

/** What is absent stays as it is. */
export interface NotesChange {
  starred?: boolean
  /** Empty for the tool's own title. */
  name?: string
  note?: string
  /** Null for `text` removes it. */
  bookmark?: { node: string; text: string | null }
}
