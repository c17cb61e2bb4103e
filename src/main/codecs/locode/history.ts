// An open rollout: streamed once, then continued from where reading stopped.
import { dirname } from 'node:path'
import { Refusal } from '../../../shared/errors.ts'
import type { HistoryGraph, HistoryNode, Stop } from '../../../shared/model.ts'
import { markAbandoned } from '../../history/graph.ts'
import type { OpenHistory, OpenOptions } from '../../history/history.ts'
import { type Bookmark, bookmark, hasOnlyGrown, readAt, statOf, toText, withFile } from '../../io/files.ts'
import { type ReadPosition, readJsonLines, UNFINISHED_LINE_NOTICE } from '../../storage/json-lines.ts'
import { readBody, readRaw } from './body.ts'
import { Chain, type Link } from './chain.ts'
import { partialReplyIn, verdictOn } from './ending.ts'
import { type LocodeRef, rolloutsIn } from './stores.ts'

const PARTIAL_REPLY_BYTES = 64 * 1024

interface Reading {
  ref: LocodeRef
  chain: Chain
  position: ReadPosition
  mark?: Bookmark
  /** The rollouts in the same folder, by path, so that each header is read once. */
  siblings: Map<string, LocodeRef>
}

function findChildren({ ref, chain, siblings }: Reading): void {
  for (const sibling of rolloutsIn(dirname(ref.path), (path) => !siblings.has(path)))
    siblings.set(sibling.path, sibling)
  chain.childIds = [...siblings.values()].filter(({ parent }) => parent === ref.id).map(({ id }) => id)
}

/** A child that no result names, as when the parent was killed waiting for it, goes on the last unanswered step. */
function withUnnamedChildren(nodes: HistoryNode[], childIds: readonly string[]): HistoryNode[] {
  if (childIds.length === 0) return nodes
  const named = new Set(nodes.flatMap((node) => node.children ?? []))
  const unnamed = childIds.filter((id) => !named.has(id))
  const index = nodes.findLastIndex((node) => node.outcome === 'interrupted')
  const node = nodes[index]
  return node && unnamed.length > 0
    ? nodes.with(index, { ...node, children: [...(node.children ?? []), ...unnamed] })
    : nodes
}

function stopOf({ ref, chain }: Reading, reason: string): Stop {
  const { torn } = chain
  const bytes =
    torn && withFile(ref.path, (file) => readAt(file, torn.offset, Math.min(torn.length, PARTIAL_REPLY_BYTES)))
  const partialReply = bytes && partialReplyIn(toText(bytes), chain.ending)
  return { node: chain.last?.node.id ?? null, reason, ...(partialReply && { partialReply }) }
}

function noticesOf({ torn, tokens, uncounted }: Chain): string[] {
  const calls = uncounted === 1 ? '1 model call has' : `${uncounted} model calls have`
  const lowerBound = `Token totals are a lower bound: locode records only the last call of a run, and ${calls} no count.`
  return [...(torn ? [UNFINISHED_LINE_NOTICE] : []), ...(tokens && uncounted > 0 ? [lowerBound] : [])]
}

function graphOf(reading: Reading): HistoryGraph {
  const { ref, chain } = reading
  const { status, reason } = verdictOn(chain.ending, ref.project)
  const head = chain.last?.node.id ?? null
  // Marking changes nodes, and the head may move to another branch later.
  const nodes = Array.from(chain.links.values(), ({ node }) => (chain.forked ? { ...node } : node))
  if (chain.forked) markAbandoned(nodes, head, 'other branch')
  // locode ignores a file without a header, and would take an id that starts with a hyphen for an option.
  const resumable = chain.header.session_id === ref.id && !ref.id.startsWith('-')
  return {
    nodes: withUnnamedChildren(nodes, chain.childIds),
    head,
    status,
    toolCalls: chain.toolCalls,
    toolErrors: chain.toolErrors,
    tokens: chain.tokens,
    stop: reason === undefined ? null : stopOf(reading, reason),
    resume: resumable ? { cwd: ref.project, argv: ['locode', '--resume', ref.id] } : null,
    problems: [...chain.problems],
    notices: noticesOf(chain),
  }
}

function historyOf(reading: Reading): OpenHistory {
  const { path } = reading.ref
  const linkAt = (id: string): Link => {
    const link = reading.chain.links.get(id)
    if (!link) throw new Refusal(`${id} is not a node of this history.`)
    return link
  }
  return {
    graph: graphOf(reading),
    body: async (id) => readBody(path, linkAt(id)),
    raw: async (id) => readRaw(path, linkAt(id)),
    async update(): Promise<OpenHistory | null> {
      // With no whole line read yet, the ref was made without the header.
      return reading.mark?.offset && hasOnlyGrown(path, reading.mark) ? readOn(reading) : null
    },
  }
}

async function readOn(reading: Reading, { signal, onProgress }: OpenOptions = {}): Promise<OpenHistory> {
  const { ref, chain, position } = reading
  const size = statOf(ref.path)?.size || 1
  findChildren(reading)
  chain.torn = null
  await readJsonLines(
    ref.path,
    (line) => chain.add(line),
    position,
    () => {
      signal?.throwIfAborted()
      if (position.offset < size) onProgress?.(position.offset / size, () => historyOf(reading))
    },
  )
  reading.mark = bookmark(ref.path, position.offset)
  return historyOf(reading)
}

export function openRollout(ref: LocodeRef, options?: OpenOptions): Promise<OpenHistory> {
  const chain = new Chain(ref.path, ref.project)
  return readOn({ ref, chain, position: { offset: 0, line: 1 }, siblings: new Map() }, options)
}
