import { openFileHistory } from '../files/open.ts'
import { HistoryTree } from '../history/tree.ts'

const opened = new WeakMap()

/** The FileHistory of a history that a codec opened, without recordings. */
export function filesOf(history) {
  const context = { id: 'history', project: null, recordings: null, subagents: async () => new Map() }
  if (!opened.has(history)) opened.set(history, openFileHistory(new HistoryTree(history), context))
  return opened.get(history)
}

export async function snapshotOf(history, node, side, path) {
  const files = await filesOf(history)
  return files.at([node, side ?? files.usualSide], path)
}

/** Each file at a moment: its text, null where it is absent, `~text` where that is in doubt, or `?`. */
export async function statesAt(history, moment, side = 'after') {
  const { files = [], unknown = [] } = (await snapshotOf(history, moment, side)) ?? {}
  const states = Object.fromEntries(unknown.map(({ path }) => [path, '?']))
  for (const file of files)
    states[file.path] = file.kind === 'absent' ? null : `${file.doubt ? '~' : ''}${await file.read()}`
  return states
}
