// Opening a history's files outside Backtrail: in an editor, or in the file manager.

/** `path` is absolute, or relative to the project of the history `key`. It comes from a store, so it is untrusted. */
export interface FileTarget {
  path: string
  key?: string
  /** The path is already this machine's, as a plan's targets are, so no history's folder applies to it. */
  isLocal?: boolean
  /** Counted from 1. */
  line?: number
  /** The text of that line, by which it is found if it has moved since. */
  text?: string
}

/** Why a file was not opened. `needs` tells the window what to ask the user for. */
export interface Obstacle {
  needs: 'editor' | 'folder' | 'file'
  reason: string
  /** The history's project is not here, so the file is looked for in a folder that the user chooses. */
  canChooseFolder?: boolean
}

export const CUSTOM_EDITOR = 'custom'

export interface EditorChoice {
  /** A known editor's id, or `CUSTOM_EDITOR`. Absent until the user chooses. */
  id?: string
  /** The custom command, with `{file}` and `{line}`. */
  command?: string
}

export interface Editors {
  installed: { id: string; name: string }[]
  chosen: EditorChoice
}
