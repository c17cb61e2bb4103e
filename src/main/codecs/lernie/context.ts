// The files that lernie puts before the transcript, chosen by the role's rules in `manifest.yaml`.

import picomatch from 'picomatch'
import { Refusal } from '../../../shared/errors.ts'
import type { SnapshotFile } from '../../files/snapshot.ts'
import { arr, type Json, num, str } from '../../storage/shape.ts'

const BYTES_PER_TOKEN = 4
/** Each extra wildcard multiplies the time that a pattern can take to fail. */
const MOST_WILDCARDS = 4
const NEVER_OFFERED = /^(goal\.md$|soul\.md$|name$|messages\/|descriptions\/tools\/)/

interface Document {
  path: string
  text: string
}

const cost = (documents: readonly Document[]): number =>
  documents.reduce((sum, { text }) => sum + Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN), 0)

const inByteOrder = (a: { path: string }, b: { path: string }): number =>
  Buffer.compare(Buffer.from(a.path), Buffer.from(b.path))

function offered(files: readonly SnapshotFile[]): SnapshotFile[] {
  const toolSkills = new Set(
    files.map(
      ({ path }) => path.startsWith('descriptions/tools/') && path.replace(/tools\/(.*)\.json$/, 'skills/$1.md'),
    ),
  )
  return files.filter(({ path }) => !NEVER_OFFERED.test(path) && !toolSkills.has(path)).sort(inByteOrder)
}

/** Moves the matches of each pattern in turn out of `left`. */
async function take(left: Set<SnapshotFile>, patterns: unknown): Promise<Document[]> {
  const taken: Document[] = []
  for (const pattern of arr(patterns).flatMap((value) => str(value) || [])) {
    if (pattern.split(/\*+/).length - 1 > MOST_WILDCARDS) {
      throw new Refusal(`A pattern in manifest.yaml is over the limit of ${MOST_WILDCARDS} wildcards.`)
    }
    // Only `*` is special to lernie.
    const matches = picomatch(pattern.replace(/[?[\]{}()!+@|"\\]/g, '\\$&'), { dot: true, windows: false })
    for (const file of left) {
      if (!matches(file.path)) continue
      left.delete(file)
      taken.push({ path: file.path, text: (await file.read()).toString() })
    }
  }
  return taken
}

function withoutOldSummaries(documents: readonly Document[], allowance: number): Document[] {
  const kept = new Set(documents)
  let total = cost(documents)
  for (const summary of documents.filter(({ path }) => path.startsWith('summary/')).sort(inByteOrder)) {
    if (total <= allowance) break
    kept.delete(summary)
    total -= cost([summary])
  }
  return [...kept]
}

function cutToFit(documents: readonly Document[], allowance: number, truncate: boolean): Document[] {
  let left = allowance
  for (const [index, document] of documents.entries()) {
    if (cost([document]) > left) {
      const fitting = documents.slice(0, index)
      if (!truncate || left === 0) return fitting
      const { read } = new TextEncoder().encodeInto(document.text, new Uint8Array(left * BYTES_PER_TOKEN))
      return [...fitting, { ...document, text: document.text.slice(0, read) }]
    }
    left -= cost([document])
  }
  return [...documents]
}

export async function contextTexts(files: readonly SnapshotFile[], rules: Json): Promise<string[]> {
  const left = new Set(offered(files))
  const pinned = await take(left, rules.pinned)
  const ordered = await take(left, rules.order)
  const allowance = Math.max(0, Math.floor(num(rules.budget_tokens) ?? 0) - cost(pinned))
  const fitting =
    rules.overflow === 'drop_oldest_summaries'
      ? withoutOldSummaries(ordered, allowance)
      : cutToFit(ordered, allowance, rules.overflow === 'truncate')
  return [...pinned, ...fitting].map(({ path, text }) => `<file path="${path}">\n${text}\n</file>`)
}
