// A file's own history on the way to a node, and which state brought each of its lines.

import type { HistoryNode } from '../../../shared/model.ts'
import type { Blame, Revision, Side } from '../../../shared/views.ts'
import type { FileHistory } from '../../files/file-history.ts'
import type { SnapshotFile } from '../../files/snapshot.ts'
import { fileIn } from '../../files/snapshot.ts'
import { toLf } from '../../files/text-form.ts'
import { startsTurn } from '../../history/nodes.ts'
import { shown } from '../../history/tree.ts'
import { toText } from '../../io/files.ts'
import { pacer } from '../../io/pacing.ts'
import { carryLines } from './carry-lines.ts'
import { bytesOf, isBinary } from './content.ts'
import { snapshotAt } from './snapshots.ts'

interface State extends Revision {
  file: SnapshotFile | undefined
}

/** A person, a subagent or another agent can change a file while a step runs. */
async function isOwnChange(history: FileHistory, { id, paths }: HistoryNode, path: string): Promise<boolean> {
  if (history.kind === 'stored' || paths?.includes(path)) return true
  const [pair] = (await history.changes([id, 'before'], [id, 'after'], path)).files
  return pair === undefined || pair.parts.some(({ author }) => author === 'agent')
}

/** Each known state of the file, oldest first; neighbours may still be equal in content. */
async function* statesOf(history: FileHistory, node: string, side: Side, path: string): AsyncGenerator<State> {
  const rows = history.tree.pathTo(history.tree.rowOf(node))
  const pace = pacer()
  let prompt: HistoryNode | null = null
  let version: string | undefined
  for (const [position, row] of rows.entries()) {
    const current = history.tree.at(row)
    const isLast = position === rows.length - 1
    if (startsTurn(current)) prompt = current
    await pace()
    if (!history.mayChangeFiles(current) && !isLast) continue
    const sides: Side[] =
      isLast && side === 'before' ? ['before'] : current.kind === 'version' ? ['after'] : ['before', 'after']
    let lastChange: number | undefined
    for (const at of sides) {
      const snapshot = await snapshotAt(history, current.id, at, path)
      const file = fileIn(snapshot, path)
      const changedAt = (file ?? snapshot?.unknown?.[0])?.lastChange
      const isAuthor =
        changedAt === undefined ? Boolean(current.edits) || current.kind === 'version' : changedAt !== lastChange
      lastChange = changedAt
      if ((!file && !snapshot?.whole) || (file?.version ?? 'absent') === version) continue
      version = file?.version ?? 'absent'
      const authored = isAuthor && at === 'after' && (await isOwnChange(history, current, path))
      yield { node: shown(current), prompt: prompt && shown(prompt), authored, file }
    }
  }
}

/** The text with every line ending in LF, including the last. Empty for a missing or binary file. */
function linesIn(bytes: Buffer | null): string {
  const text = bytes?.length && !isBinary(bytes) ? toLf(toText(bytes)) : ''
  return text === '' || text.endsWith('\n') ? text : `${text}\n`
}

export async function blame(history: FileHistory, node: string, side: Side, path: string): Promise<Blame> {
  const result: Blame = { revisions: [], lines: [] }
  let previous: Buffer | null = null
  let previousText = ''
  for await (const { file, ...revision } of statesOf(history, node, side, path)) {
    // A state that cannot be read is skipped; its lines go to the next one that can.
    const bytes: Buffer | null | undefined = await bytesOf(file).catch(() => undefined)
    if (bytes === undefined || (bytes && previous ? bytes.equals(previous) : bytes === previous)) continue
    const text = linesIn(bytes)
    result.lines = carryLines(previousText, result.lines, text, result.revisions.push(revision) - 1)
    previous = bytes
    previousText = text
  }
  return result
}
