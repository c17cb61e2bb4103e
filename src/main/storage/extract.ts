/** What a copy of a history holds in place of a file that other histories share. */
export interface Extract {
  path: string
  /** Its content, in a form that is read at that path, or null where that is lost. Without this, the file as it is. */
  make?(): Buffer | null
  /** While this stays the same, `make` would give the same. */
  stamp?: string
  /** The tool may delete it and go on with the history, and never writes other content at its path. */
  isPrunable?: boolean
  /** Set where this is a blob in a snapshot of the user's project: its hash. A bundle holds only some of those. */
  projectBlob?: string
}

export const linesAt = (path: string, lines: readonly string[]): Extract => ({
  path,
  make: () => Buffer.from(lines.map((line) => `${line}\n`).join('')),
})
