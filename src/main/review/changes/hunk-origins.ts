// Finds the steps that made each hunk of a file's change, by following its lines through the steps of the scope.
import type { Scope } from '../../../shared/changes.ts'
import { changedHunks } from '../../../shared/diff.ts'
import type { HistoryNode } from '../../../shared/model.ts'
import type { HunkOrigin } from '../../../shared/review.ts'
import type { FileHistory } from '../../files/file-history.ts'
import type { FilePair } from '../../files/pairs.ts'
import { nodesOf } from '../../files/scopes.ts'
import { existing, fileIn, type SnapshotFile } from '../../files/snapshot.ts'
import { startsTurn } from '../../history/nodes.ts'
import type { HistoryTree } from '../../history/tree.ts'
import { pacer } from '../../io/pacing.ts'
import { carryLines } from '../files/carry-lines.ts'
import { bytesOf, diffOfPair } from '../files/content.ts'
import { textLines } from '../files/moved-lines.ts'

/** Stands for a row where no step of the agent is known to have written a line. */
const NOBODY = Number.MAX_SAFE_INTEGER

function originOf(tree: HistoryTree, row: number): HunkOrigin {
  const named = ({ id, label }: HistoryNode): HunkOrigin['step'] => ({ node: id, label })
  const prompt = tree.pathTo(row).findLast((each) => startsTurn(tree.at(each)))
  return { step: named(tree.at(row)), prompt: prompt === undefined ? null : named(tree.at(prompt)) }
}

async function textIn(file: SnapshotFile | undefined): Promise<string> {
  const lines = textLines(await bytesOf(file))
  return lines.length > 0 ? `${lines.join('\n')}\n` : ''
}

class LineTracker {
  /** For each line, the row of the step that wrote it. A line of the first version holds minus its line number there. */
  writers: number[]
  /** By line number in the first version, the row of the step that removed it. */
  readonly removers = new Map<number, number>()
  #text: string

  constructor(text: string) {
    this.#text = text
    this.writers = Array.from({ length: text.split('\n').length - 1 }, (_, index) => -index - 1)
  }

  advance(text: string, row: number): void {
    if (text === this.#text) return
    const next = carryLines(this.#text, this.writers, text, row)
    const kept = new Set(next)
    for (const value of this.writers) if (value < 0 && !kept.has(value)) this.removers.set(-value, row)
    this.writers = next
    this.#text = text
  }
}

async function trackLines(history: FileHistory, scope: Scope, pair: FilePair): Promise<LineTracker> {
  const tracker = new LineTracker(await textIn(pair.before))
  const pace = pacer()
  let version = existing(pair.before)?.version
  for (const node of nodesOf(history.tree, scope).nodes.filter((each) => history.mayChangeFiles(each))) {
    await pace()
    const fileAt = async (path: string): Promise<SnapshotFile | undefined> =>
      existing(fileIn(await history.at([node.id, 'after'], path), path))
    const file = (await fileAt(pair.path)) ?? (pair.from === undefined ? undefined : await fileAt(pair.from))
    if (file?.version === version) continue
    version = file?.version
    const path = file?.path ?? pair.path
    const [change] = (await history.changes([node.id, 'before'], [node.id, 'after'], path)).files
    for (const { author, before, after, unknown } of change?.parts ?? []) {
      if (unknown || author !== 'agent') continue
      // At a rename, the file's lines come from its old name.
      if (existing(before) || pair.from === undefined) tracker.advance(await textIn(before), NOBODY)
      tracker.advance(await textIn(after), history.tree.rowOf(node.id))
    }
  }
  tracker.advance(await textIn(pair.after), NOBODY)
  return tracker
}

/** For each hunk, or each recorded edit where the content is not known: the agent's steps that made it, oldest first. */
export async function hunkOrigins(history: FileHistory, scope: Scope, pair: FilePair): Promise<HunkOrigin[][]> {
  const { tree } = history
  const originsOf = (rows: (number | undefined)[]): HunkOrigin[] =>
    [...new Set(rows)]
      .filter((row): row is number => row !== undefined && row >= 0 && row !== NOBODY)
      .sort((a, b) => a - b)
      .map((row) => originOf(tree, row))
  if (pair.unknown) return pair.calls().map(({ record }) => originsOf([tree.find(record)]))
  const diff = await diffOfPair(pair, false)
  if (diff.type !== 'text') return []
  const { writers, removers } = await trackLines(history, scope, pair)
  return changedHunks(diff.lines).map((hunk) =>
    originsOf(
      hunk.map(({ type, before = 0, after = 0 }) =>
        type === 'added' ? writers[after - 1] : type === 'removed' ? removers.get(before) : undefined,
      ),
    ),
  )
}
