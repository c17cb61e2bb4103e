// The facts about a run that every kind of finding uses.
import { type DiffLine, diffTexts } from '../../shared/diff.ts'
import type { AuthoredPair, WorkChanges } from '../files/authors/authors.ts'
import type { FileHistory } from '../files/file-history.ts'
import type { FilePair } from '../files/pairs.ts'
import type { SnapshotFile } from '../files/snapshot.ts'
import { decode } from '../files/text-form.ts'
import { listOfSome } from '../history/labels.ts'
import type { Host } from '../io/host.ts'
import type { Step, Steps } from './steps.ts'

const LARGEST_DIFFED_BYTES = 2_000_000
const DIFF_MS = 1000
const MOST_NAMED = 2

export interface Run {
  files: FileHistory
  /** The project's folder, with `/` separators. */
  root: string | null
  /** Where the project is now on this machine, which differs from `root` if it was moved. Null if it is not here. */
  folder: string | null
  host: Host
  steps: Steps
  /** The net change of the whole run. */
  changes: WorkChanges
}

export const hasAgentsPart = ({ parts, before, after }: AuthoredPair): boolean =>
  !(after ?? before)?.harness && parts.some(({ author }) => author === 'agent')

/** Null where there is no regular file, or its bytes are lost. */
export async function bytesOf(file: SnapshotFile | undefined): Promise<Buffer | null> {
  return file?.kind === 'file' ? file.read().catch(() => null) : null
}

/** Null for binary content. */
export function textIn(bytes: Buffer): string | null {
  const { text } = decode(bytes)
  return text.includes('\0') ? null : text
}

async function linesOf(pair: FilePair): Promise<DiffLine[]> {
  if (pair.unknown) return pair.calls().flatMap(({ stated }) => stated?.()?.lines() ?? [])
  const sides = await Promise.all([pair.before, pair.after].map(bytesOf))
  if (sides.some((bytes) => (bytes?.length ?? 0) > LARGEST_DIFFED_BYTES)) return []
  const [before, after] = sides.map((bytes) => (bytes ? textIn(bytes) : ''))
  const diff = typeof before === 'string' && typeof after === 'string' ? diffTexts(before, after, DIFF_MS) : undefined
  return diff?.type === 'text' ? diff.lines : []
}

const diffs = new WeakMap<AuthoredPair, Promise<DiffLine[]>>()

function agentsPartsOf(pair: AuthoredPair): FilePair[] {
  const own = pair.parts.filter(({ author }) => author === 'agent')
  // An edit between two unknown states is in the whole pair's calls once, but can be in those of several parts.
  return own.length === pair.parts.length ? [pair] : own
}

/** The diff of the agent's parts of a change. Where content is unknown, the edits as their calls state them. */
export function agentsLinesOf(pair: AuthoredPair): Promise<DiffLine[]> {
  const lines = diffs.get(pair) ?? Promise.all(agentsPartsOf(pair).map(linesOf)).then((all) => all.flat())
  diffs.set(pair, lines)
  return lines
}

/** False if no line that the agent added can match `pattern`. This is much quicker to tell than the diff. */
export async function mayHaveAdded(pair: AuthoredPair, pattern: RegExp): Promise<boolean> {
  for (const { unknown, after } of agentsPartsOf(pair)) {
    if (unknown) return true
    const bytes = await bytesOf(after)
    if (bytes && bytes.length <= LARGEST_DIFFED_BYTES && pattern.test(textIn(bytes) ?? '')) return true
  }
  return false
}

export const textsOf = (lines: readonly DiffLine[], type: DiffLine['type']): string[] =>
  lines.flatMap((line) => (line.type === type ? line.text : []))

/** The run's nodes in which the agent changed the file, in order. */
export function nodesChanging(pair: AuthoredPair, { steps, files }: Run): string[] {
  const own = pair.parts.filter(({ author }) => author === 'agent')
  const records = own.flatMap(({ pieces = [] }) => pieces.flatMap(({ calls }) => calls.map(({ by }) => by.record)))
  const found = records.flatMap((record): Step | never[] => steps.of(record) ?? []).map(({ node }) => node)
  // A source that stores whole states has no calls behind its changes.
  return found.length > 0 ? found : files.tree.nodes.flatMap(({ id, paths }) => (paths?.includes(pair.path) ? id : []))
}

/** Names the paths in a finding's sentence. */
export function listed(paths: readonly string[]): string {
  return paths.length > MOST_NAMED ? listOfSome(paths, MOST_NAMED) : paths.join(' and ')
}
