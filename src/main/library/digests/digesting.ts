// Reads whole histories into digests. They leave as text, which crosses threads and is stored at no further cost.
import { messageOf } from '../../../shared/errors.ts'
import { codecOf } from '../../codecs/index.ts'
import type { Digest } from '../../history/digest/digest.ts'
import { digestOfGraph } from '../../history/digest/from-graph.ts'
import type { HistoryRef } from '../../history/history.ts'
import { statOf } from '../../io/files.ts'

/** Each part is JSON, so that an answer parses only the parts that it needs. */
export interface DigestRow {
  stamp: string
  /** `[createdAt, bornAt]`; see `Age`. */
  age: string
  /** A `Touched`. Null, like `edits`, where they were not asked for. */
  touched: string | null
  spending: string
  edits: string | null
  memo: string
}

export interface Touched {
  root: string | null
  worktrees?: string
  paths: string[]
}

export interface DigestJob {
  ref: HistoryRef
  previous?: DigestRow
}

export type DigestResult = { row: DigestRow; failure?: undefined } | { row?: undefined; failure: string }

function digestIn({ age, touched, spending, edits, memo }: DigestRow): Digest {
  const editing =
    touched === null || edits === null ? null : { root: JSON.parse(touched).root, edits: JSON.parse(edits) }
  return { createdAt: JSON.parse(age)[0], spending: JSON.parse(spending), editing, memo: JSON.parse(memo) }
}

function rowOf({ stamp, path }: HistoryRef, { createdAt, spending, editing, memo = null }: Digest): DigestRow {
  const { edits, ...where } = editing ?? {}
  return {
    stamp,
    age: JSON.stringify([createdAt, statOf(path)?.birthtimeMs ?? 0]),
    touched: edits ? JSON.stringify({ ...where, paths: [...new Set(edits.map((edit) => edit.path))] }) : null,
    spending: JSON.stringify(spending),
    edits: edits ? JSON.stringify(edits) : null,
    memo: JSON.stringify(memo),
  }
}

async function digestOf({ ref, previous }: DigestJob, withEdits: boolean): Promise<Digest> {
  const codec = codecOf(ref)
  if (codec.digest) return codec.digest(ref, withEdits, previous && digestIn(previous))
  const history = await codec.open(ref)
  const digest = digestOfGraph(ref.id, history.graph)
  if (!withEdits) return digest
  const { editingOf } = await import('../../files/edit-list.ts')
  return { ...digest, editing: await editingOf(ref.id, (await codec.summarize(ref)).summary.project, history) }
}

/** An unreadable history never stops the others. */
export async function digestAll(jobs: readonly DigestJob[], withEdits: boolean): Promise<DigestResult[]> {
  const results: DigestResult[] = []
  for (const job of jobs) {
    try {
      results.push({ row: rowOf(job.ref, await digestOf(job, withEdits)) })
    } catch (error) {
      results.push({ failure: messageOf(error) })
    }
  }
  return results
}
