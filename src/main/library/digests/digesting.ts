// Reads whole histories into digests. They are returned as text, which can cross threads and be stored without
// conversion.

import { messageOf } from '../../../shared/errors.ts'
import { codecOf } from '../../codecs/index.ts'
import type { Digest, Editing, FileEdit } from '../../history/digest/digest.ts'
import { digestOfGraph } from '../../history/digest/from-graph.ts'
import type { HistoryRef, OpenHistory } from '../../history/history.ts'
import { statOf } from '../../io/files.ts'
import { type OverlaySource, withOverlay } from '../../vault/copies/overlay.ts'
import { Vault } from '../../vault/vault.ts'

/** Each part is JSON, so that an answer parses only the parts that it needs. */
export interface DigestRow {
  stamp: string
  /** `[createdAt, bornAt]`; see `Age`. */
  age: string
  /** A `Touched`. Null, like `edits`, where they were not asked for. */
  touched: string | null
  spending: string
  edits: string | null
  /** The `writings` of each edit. They are much larger than the rest of it, and only `blame` reads them. */
  writings: string | null
  memo: string
}

export interface Touched {
  root: string | null
  worktrees?: string
  paths: string[]
  /** The stamp of the recordings that the edits include. Absent where there were none. */
  recordings?: string
}

export interface DigestJob {
  ref: HistoryRef
  previous?: DigestRow
  /** Set where recordings may concern the history. `home` is the folder of their vault. */
  recordings?: { home: string; stamp: string }
  overlays?: OverlaySource[]
}

export type DigestResult = { row: DigestRow; failure?: undefined } | { row?: undefined; failure: string }

export function editsIn({ edits, writings }: Partial<Pick<DigestRow, 'edits' | 'writings'>>): FileEdit[] {
  const all: FileEdit[] = JSON.parse(edits ?? '[]')
  for (const [index, each] of JSON.parse(writings ?? '[]').entries()) (all[index] as FileEdit).writings = each
  return all
}

function digestIn({ age, touched, spending, edits, writings, memo }: DigestRow): Digest {
  const { root, recordings }: Touched = JSON.parse(touched ?? '{}')
  // A codec can continue only from edits that it listed itself.
  const editing = edits === null || recordings !== undefined ? null : { root, edits: editsIn({ edits, writings }) }
  return { createdAt: JSON.parse(age)[0], spending: JSON.parse(spending), editing, memo: JSON.parse(memo) }
}

function rowOf(
  { ref: { stamp, path }, recordings }: DigestJob,
  { createdAt, spending, editing, memo = null }: Digest,
): DigestRow {
  const { edits, ...where } = editing ?? {}
  return {
    stamp,
    age: JSON.stringify([createdAt, statOf(path)?.birthtimeMs ?? 0]),
    touched: edits
      ? JSON.stringify({ ...where, paths: [...new Set(edits.map((edit) => edit.path))], recordings: recordings?.stamp })
      : null,
    spending: JSON.stringify(spending),
    edits: edits ? JSON.stringify(edits.map(({ writings: _, ...edit }) => edit)) : null,
    writings: edits ? JSON.stringify(edits.map(({ writings = [] }) => writings)) : null,
    memo: JSON.stringify(memo),
  }
}

async function editingIn(history: OpenHistory, { ref, recordings }: DigestJob): Promise<Editing> {
  const { withFileHistory } = await import('../file-history.ts')
  const { editingOf } = await import('../../files/edit-list.ts')
  const { project } = (await codecOf(ref).summarize(ref)).summary
  const vault = recordings ? new Vault(recordings.home) : null
  // A subagent's edits are listed in its own digest.
  const { files } = await withFileHistory(history, { ref, project, vault, subagents: async () => new Map() })
  return editingOf(ref.id, project, files)
}

async function digestOf(job: DigestJob, withEdits: boolean): Promise<Digest> {
  const { ref, previous, recordings } = job
  const codec = codecOf(ref)
  if (codec.digest) {
    // A codec's own digest knows the transcript alone.
    const digest = await codec.digest(ref, withEdits && !recordings, previous && digestIn(previous))
    return withEdits && recordings ? { ...digest, editing: await editingIn(await codec.open(ref), job) } : digest
  }
  const history = await codec.open(ref)
  const digest = digestOfGraph(ref.id, history.graph)
  return withEdits ? { ...digest, editing: await editingIn(history, job) } : digest
}

/** An unreadable history never stops the others. */
export async function digestAll(jobs: readonly DigestJob[], withEdits: boolean): Promise<DigestResult[]> {
  const results: DigestResult[] = []
  for (const job of jobs) {
    try {
      results.push({ row: rowOf(job, await withOverlay(job.overlays, () => digestOf(job, withEdits))) })
    } catch (error) {
      results.push({ failure: messageOf(error) })
    }
  }
  return results
}
