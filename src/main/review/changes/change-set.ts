// The net change of a scope: its files in order, each with its counts and its diff.

import { LRUCache } from 'lru-cache'
import type { BlindSpot } from '../../../shared/blind-spots.ts'
import {
  type ChangedFile,
  type ChangeList,
  countsOf,
  type FileChanges,
  isAgents,
  type Scope,
} from '../../../shared/changes.ts'
import { countLines, type DiffLine } from '../../../shared/diff.ts'
import { Refusal } from '../../../shared/errors.ts'
import type { AuthoredPair } from '../../files/authors/authors.ts'
import type { CallBlindSpot } from '../../files/authors/blind-spots.ts'
import type { FileHistory } from '../../files/file-history.ts'
import type { FilePair } from '../../files/pairs.ts'
import { nodesOf } from '../../files/scopes.ts'
import { mapPaced } from '../../io/pacing.ts'
import { diffOfPair, statedChanges } from '../files/content.ts'
import { isNamedBy } from '../files/naming.ts'
import { authorNotes, doerOf, isHarness, isPureRename, whyNoDiff } from '../files/pair-notes.ts'
import { isOutside } from '../files/patch.ts'
import { changesOfCommit } from '../git/commit-changes.ts'
import { withRenames } from './renames.ts'

type LineCounts = ReturnType<typeof countLines>

export interface ChangeSet {
  title: string
  /** The agent's files first, of those the project's; then other authors' files; then the tool's own. */
  pairs: AuthoredPair[]
  blindSpots: CallBlindSpot[]
  isCommit?: boolean
}

const placeOf = (pair: FilePair): ChangedFile['place'] =>
  isHarness(pair) ? 'harness' : isOutside(pair.path) ? 'outside' : 'project'

function rankOf(pair: AuthoredPair): number {
  const place = placeOf(pair)
  return place === 'harness' ? 4 : (isAgents({ doer: doerOf(pair) }) ? 0 : 2) + (place === 'outside' ? 1 : 0)
}

export async function changeSetOf(history: FileHistory, scope: Scope): Promise<ChangeSet> {
  const { title, from, to } = await history.span(scope)
  // A span without nodes stands for the whole history.
  if (scope.of === 'since' && nodesOf(history.tree, scope).nodes.length === 0)
    return { title, pairs: [], blindSpots: [] }
  const { files, ...rest } = await (scope.of === 'commit'
    ? changesOfCommit(history, scope.hash)
    : history.changes(from, to))
  const pairs = await withRenames(files)
  return { title, ...rest, pairs: pairs.sort((a, b) => rankOf(a) - rankOf(b)) }
}

export function groupBlindSpots(spots: readonly CallBlindSpot[]): BlindSpot[] {
  const groups = Map.groupBy(spots, ({ label, reason, paths }) => JSON.stringify([label, reason, paths]))
  return [...groups.values()].map((group) => {
    const { node, label, reason, paths } = group[0] as CallBlindSpot
    return { node, nodes: group.map((spot) => spot.node), label, reason, paths }
  })
}

export async function changesIn(pair: FilePair, insist: boolean): Promise<FileChanges> {
  if (!pair.unknown) return { diff: await diffOfPair(pair, insist) }
  return { calls: statedChanges(pair) }
}

/** Undefined where nothing can be counted. */
function linesIn(pair: FilePair, { diff, calls }: FileChanges): DiffLine[] | undefined {
  const stated = calls?.flatMap(({ lines }) => lines ?? [])
  return diff?.type === 'text' ? diff.lines : isPureRename(pair) || stated?.length ? stated : undefined
}

/** Someone may have undone one of the agent's parts, as a rewind does, so their sum can exceed the whole change. */
async function countsByAgent({ parts }: AuthoredPair, whole: LineCounts): Promise<LineCounts> {
  const own = parts.filter(({ author }) => author === 'agent')
  const lines = await mapPaced(own, async (part) => linesIn(part, await changesIn(part, false)) ?? [])
  const { added, removed } = countLines(lines.flat())
  return { added: Math.min(added, whole.added), removed: Math.min(removed, whole.removed) }
}

async function changedFile(pair: AuthoredPair): Promise<ChangedFile> {
  const { path, from, change, before, after } = pair
  const changes = await changesIn(pair, false)
  const { diff } = changes
  const doer = doerOf(pair)
  const lines = linesIn(pair, changes)
  const whole = lines && countLines(lines)
  const counts = whole && doer === 'both' ? await countsByAgent(pair, whole) : whole
  const doubts = pair.unknown ? [] : [before?.doubt, after?.doubt]
  const reasons = (isLikely: boolean): string[] => [
    ...new Set(doubts.flatMap((doubt) => (doubt?.isLikely === isLikely ? doubt.reason : []))),
  ]
  return {
    path,
    change: from === undefined ? (change ?? 'modified') : 'renamed',
    from,
    ...(counts ?? { added: null, removed: null }),
    missing:
      diff?.type === 'unavailable' ? diff.reason : isPureRename(pair) ? undefined : (whyNoDiff(pair) ?? undefined),
    notes: [...authorNotes(pair), ...reasons(true)],
    doer,
    doubt: reasons(false).join(' ') || undefined,
    place: placeOf(pair),
  }
}

export async function listOf({ title, pairs, blindSpots: spots, isCommit }: ChangeSet): Promise<ChangeList> {
  const files = await mapPaced(pairs, changedFile)
  const blindSpots = groupBlindSpots(spots)
  return { title, files, counts: countsOf(files, blindSpots), blindSpots, ...(isCommit && { isCommit }) }
}

const recent = new WeakMap<FileHistory, LRUCache<string, Promise<ChangeSet>>>()

/** The set that was last listed for that scope, since each of its files is then asked for. */
export function listedSet(history: FileHistory, scope: Scope, afresh: boolean): Promise<ChangeSet> {
  const sets = recent.get(history) ?? new LRUCache<string, Promise<ChangeSet>>({ max: 4 })
  recent.set(history, sets)
  const key = JSON.stringify(scope)
  const set = (!afresh && sets.get(key)) || changeSetOf(history, scope)
  sets.set(key, set)
  return set
}

export function pairIn({ pairs, title }: ChangeSet, path: string): AuthoredPair {
  const pair = pairs.find((each) => each.path === path)
  if (!pair) throw new Refusal(`${path} was not changed by ${title}.`)
  return pair
}

/** The pairs for the file or folder `name`, as the user typed it. A renamed file matches by either of its names. */
export function namedPairs({ pairs, title }: ChangeSet, root: string | null, name: string): AuthoredPair[] {
  const isNamed = isNamedBy(root, name)
  const named = pairs.filter(({ path, from }) => isNamed(path) || (from !== undefined && isNamed(from)))
  if (named.length === 0) throw new Refusal(`${name} was not changed by ${title}.`)
  return named.some((pair) => !isHarness(pair)) ? named.filter((pair) => !isHarness(pair)) : named
}
