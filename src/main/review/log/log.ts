// The changes to a file across the library, from the digests alone.
import type { ChangedPath, LogEntry } from '../../../shared/file-log.ts'
import type { FileEdit } from '../../history/digest/digest.ts'
import { projectPath, resolvePath, shownPath } from '../../history/paths.ts'
import type { Touched } from '../../library/digests/digesting.ts'
import { byAge } from '../../library/digests/digests.ts'
import type { Library } from '../../library/library.ts'
import type { ListedHistory } from '../../library/listed-history.ts'
import { isBelow, keyOfPath, type Match, type Matcher } from './matching.ts'

export interface FoundEdit extends FileEdit {
  history: ListedHistory
  root: string | null
  /** With `/` separators. */
  file: string
  match: Match
}

export type Wanted = (touched: Touched, history: ListedHistory) => ReturnType<Matcher>

/** What two calls of one step did to a file, together. */
function joined(first: FoundEdit, second: FoundEdit): FoundEdit {
  const isNew = first.change === 'added' && second.change !== 'deleted'
  const change = isNew ? 'added' : second.change === 'added' ? 'modified' : second.change
  const writings = [...(first.writings ?? []), ...(second.writings ?? [])]
  const label = first.unsure ? second.label : first.label
  return { ...second, change, unsure: first.unsure && second.unsure, label, writings }
}

/** Oldest first, each under the history that made it. A fork's copy counts only where its source is gone. */
export function editsIn(
  library: Library,
  histories: readonly ListedHistory[],
  wanted: Wanted,
  withWritings = false,
): FoundEdit[] {
  const isWanted = (touched: Touched, history: ListedHistory): boolean => touched.paths.some(wanted(touched, history))
  const editing = library.digests.editing(histories, isWanted, withWritings)
  const found = new Map<string, FoundEdit>()
  for (const { history, edits, root, worktrees } of editing.sort(byAge)) {
    const byPath = Map.groupBy(edits, (edit) => edit.path)
    const matchOf = wanted({ root, worktrees, paths: [...byPath.keys()] }, history)
    for (const [path, ofPath] of byPath) {
      const match = matchOf(path)
      const file = resolvePath(root, path)
      for (const edit of match ? ofPath : []) {
        const own = { ...edit, history, root, file, match }
        // A fork may have been made in another folder.
        const name = `${history.ref.source} ${edit.call} ${path}`
        const earlier = found.get(name)
        if (earlier?.history === history) found.set(name, joined(earlier, own))
        else if (!earlier || (earlier.inherited && !edit.inherited)) found.set(name, own)
      }
    }
  }
  return [...found.values()].sort((a, b) => (a.time ?? 0) - (b.time ?? 0))
}

/**
 * A command that removes or rewrites a folder names no file. Its edit is expanded to the files that were known to be in
 * the folder at that time.
 */
function withFoldersExpanded(edits: readonly FoundEdit[]): FoundEdit[] {
  const present = new Map<string, FoundEdit>()
  const byStep = Map.groupBy(edits, ({ history, node }) => `${history.key} ${node}`)
  return edits.flatMap((edit) => {
    const key = keyOfPath(edit.file)
    const inside = edit.mayBeFolder && !present.has(key) ? [...present].filter(([file]) => isBelow(file, key)) : []
    // The step may list some of the folder's files itself.
    const inStep = edit.mayBeFolder ? (byStep.get(`${edit.history.key} ${edit.node}`) ?? []) : []
    const listed = inStep.map(({ file }) => keyOfPath(file)).filter((file) => isBelow(file, key))
    const expanded = inside
      .filter(([file]) => !listed.includes(file))
      .map(([, { file }]) => ({ ...edit, file, path: projectPath(edit.root, file) }))
    const own = expanded.length + listed.length > 0 ? expanded : edit.match === 'within' ? [edit] : []
    for (const each of own) {
      if (each.change === 'deleted') present.delete(keyOfPath(each.file))
      else if (!each.mayBeFolder || !each.unsure) present.set(keyOfPath(each.file), each)
    }
    return own
  })
}

/** Newest first. The digests of `histories` must be up to date, with their edits. */
export function logOf(library: Library, histories: readonly ListedHistory[], wanted: Wanted): LogEntry[] {
  return withFoldersExpanded(editsIn(library, histories, wanted))
    .reverse()
    .map(({ history: { key }, node, time, change, path, file, label, prompt, unsure = false }) => ({
      key,
      node,
      time,
      change,
      path,
      file: shownPath(null, file),
      label,
      prompt,
      unsure,
    }))
}

/** Every file that is known to have been changed, the latest first. */
export function changedPaths(library: Library): ChangedPath[] {
  const entries = logOf(library, library.counted(), () => () => 'within')
  return [...Map.groupBy(entries, ({ file }) => file)].flatMap(([file, own]) => {
    const [last] = own as [LogEntry]
    // Commands write logs and scratch files everywhere.
    const isWorthNaming = own.some(({ unsure, path }) => !unsure || path !== file)
    return isWorthNaming ? [{ file, changes: own.length, time: last.time, isDeleted: last.change === 'deleted' }] : []
  })
}
