// Pairs a deleted file with an added one as a rename, where a call moved it or their content is similar.

import type { AuthoredPair } from '../../files/authors/authors.ts'
import type { ChangePart } from '../../files/authors/parts.ts'
import type { FilePair } from '../../files/pairs.ts'
import type { RecordedChange } from '../../files/snapshot.ts'
import { bytesOf, isBinary } from '../files/content.ts'
import { isHarness } from '../files/pair-notes.ts'
import { isOutside } from '../files/patch.ts'

/** Git's own threshold. */
const MIN_SIMILARITY = 0.5
const MOST_COMPARISONS = 40_000

interface KnownContent {
  pair: AuthoredPair
  bytes: Buffer
  lines: Map<string, number>
}

async function contentOf(pair: AuthoredPair): Promise<KnownContent[]> {
  const file = pair.change === 'added' ? pair.after : pair.before
  const bytes = file?.kind === 'file' ? await bytesOf(file).catch(() => null) : null
  if (!bytes?.length) return []
  const lines = new Map<string, number>()
  for (const line of isBinary(bytes) ? [] : bytes.toString('latin1').split('\n'))
    lines.set(line, (lines.get(line) ?? 0) + line.length + 1)
  return [{ pair, bytes, lines }]
}

/** The share of the larger one's bytes that lie in lines which both have. */
function similarity(a: KnownContent, b: KnownContent): number {
  const small = Math.min(a.bytes.length, b.bytes.length)
  const large = Math.max(a.bytes.length, b.bytes.length)
  if (small < large * MIN_SIMILARITY) return 0
  if (a.bytes.equals(b.bytes)) return Number.POSITIVE_INFINITY
  let shared = 0
  for (const [line, bytes] of a.lines) shared += Math.min(bytes, b.lines.get(line) ?? 0)
  return shared / large
}

function renamed(source: FilePair, target: FilePair, move?: RecordedChange): FilePair {
  const unknown = { before: source.unknown?.before, after: target.unknown?.after }
  const isOther = ({ record, stated }: RecordedChange): boolean => record !== move?.record || stated !== undefined
  return {
    ...target,
    from: source.path,
    before: source.before,
    change: 'modified',
    unknown: unknown.before || unknown.after ? unknown : null,
    calls: () => [...source.calls(), ...target.calls()].filter(isOther),
  }
}

/** Undefined unless one author both deleted the source and added the target. */
function joined(source: AuthoredPair, target: AuthoredPair, move?: RecordedChange): AuthoredPair | undefined {
  const deletion = source.parts.at(-1)
  const [addition] = target.parts
  if (!deletion || !addition) return undefined
  if (deletion.author !== (addition.isOlder ? 'agent' : addition.author)) return undefined
  const { author, reason } = deletion
  const caution = deletion.caution ?? addition.caution
  const middle: ChangePart = {
    ...renamed(deletion, addition, move),
    author,
    reason,
    caution,
    isReverted: author === 'agent',
    onlyCopy: undefined,
  }
  return { ...renamed(source, target, move), parts: [...source.parts.slice(0, -1), middle, ...target.parts.slice(1)] }
}

export async function withRenames(pairs: readonly AuthoredPair[]): Promise<AuthoredPair[]> {
  const own = pairs.filter((pair) => !isHarness(pair) && !isOutside(pair.path))
  const deleted = new Map(own.filter(({ change }) => change === 'deleted').map((pair) => [pair.path, pair]))
  if (deleted.size === 0) return [...pairs]
  const replaced = new Map<AuthoredPair, AuthoredPair | null>()
  const join = (source: AuthoredPair, target: AuthoredPair, move?: RecordedChange): void => {
    const pair = !replaced.has(source) && !replaced.has(target) && joined(source, target, move)
    if (pair) replaced.set(source, null).set(target, pair)
  }
  for (const target of own.filter(({ change, exists }) => change !== 'deleted' && !exists.before)) {
    const [move] = target.calls()
    const source = deleted.get(move?.movedFrom ?? '')
    if (source) join(source, target, move)
  }

  const isFree = (pair: AuthoredPair): boolean => !pair.unknown && !replaced.has(pair)
  const sources = [...deleted.values()].filter(isFree)
  const targets = own.filter((pair) => pair.change === 'added' && isFree(pair))
  if (sources.length * targets.length > 0 && sources.length * targets.length <= MOST_COMPARISONS) {
    const left = (await Promise.all(sources.map(contentOf))).flat()
    const right = (await Promise.all(targets.map(contentOf))).flat()
    const matches = left.flatMap((source) =>
      right.map((target) => ({ source, target, score: similarity(source, target) })),
    )
    const alike = matches
      .filter(({ score }) => score >= MIN_SIMILARITY)
      .sort((a, b) => Math.sign(b.score - a.score) || 0)
    for (const { source, target } of alike) join(source.pair, target.pair)
  }
  return pairs.flatMap((pair) => (replaced.has(pair) ? (replaced.get(pair) ?? []) : pair))
}
