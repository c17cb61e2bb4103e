// The snapshots at a history's nodes, from the evidence of its files.
import type { HistoryNode } from '../../shared/model.ts'
import type { Side } from '../../shared/views.ts'
import { type EventLog, joinSpans } from './event-log.ts'
import { FileResolver } from './file-resolver.ts'
import type { Ends, Moment, Snapshot, Snapshots } from './snapshot.ts'

/** One history's share in a chronicle. */
export interface HistoryEvents {
  log: EventLog
  actor: string
  /** The history and its descendants. */
  family: ReadonlySet<string>
  /** Every file of the chronicle is its own. Otherwise only those that `family` touched are. */
  isRoot: boolean
}

/** A subagent can work on while the history that is open does not change. */
const LOOK_AGAIN_MS = 1000

/** Runs one `look` at a time. What it gives is no older than `readAt`, on the performance clock, nor than a second. */
export function freshly<T>(look: () => Promise<T>): (readAt: number) => Promise<T> {
  let latest: Promise<T> | undefined
  let lookedAt = 0
  return (readAt) => {
    if (!latest || lookedAt < Math.max(readAt, performance.now() - LOOK_AGAIN_MS)) {
      lookedAt = performance.now()
      latest = latest?.then(look, look) ?? look()
    }
    return latest
  }
}

/** `load` is asked each time, and gives the same share for as long as nothing has changed. */
export function derivedSnapshots(
  { caveat, root }: Pick<Snapshots, 'caveat' | 'root'>,
  nodes: readonly HistoryNode[],
  load: () => Promise<HistoryEvents>,
): Snapshots {
  let byId: Map<string, HistoryNode> | undefined
  let last: (HistoryEvents & { resolver: FileResolver }) | undefined

  async function current(): Promise<HistoryEvents & { resolver: FileResolver }> {
    const share = await load()
    if (last?.log !== share.log)
      last = { ...share, resolver: new FileResolver(share.log, root, share.isRoot ? undefined : share.family) }
    return last
  }

  function tickOf({ log, actor }: HistoryEvents, moment: string, side: Side): number | undefined {
    byId ??= new Map(nodes.map((node) => [node.id, node]))
    const node = byId.get(moment)
    const span =
      log.spanOf(actor, [moment, ...(node?.aliases ?? [])]) ??
      log.momentOf(actor, moment) ??
      log.spanOf(actor, [node?.id ?? nodes.findLast(({ aliases }) => aliases.includes(moment))?.id ?? moment])
    // A first node that no record stands for, such as a prompt that only the parent holds.
    return span?.[side] ?? (node?.parent === null ? log.spanOf(actor)?.before : undefined)
  }

  return {
    caveat,
    root,
    usualSide: 'after',
    share: load,
    async at(moment: string, side: Side, only?: string): Promise<Snapshot | null> {
      const share = await current()
      const tick = tickOf(share, moment, side)
      return tick === undefined ? null : share.resolver.at(tick, only)
    },
    async changedBetween(from: Moment, to: Moment): Promise<string[] | null> {
      const share = await current()
      const a = tickOf(share, ...from)
      const b = tickOf(share, ...to)
      return a === undefined || b === undefined ? null : share.resolver.changedBetween(a, b)
    },
    async around(from: Moment, to: Moment): Promise<Ends> {
      const share = await current()
      const a = tickOf(share, ...from)
      const b = tickOf(share, ...to)
      if (a !== undefined && b !== undefined) return share.resolver.around(a, b)
      return [a === undefined ? null : await share.resolver.at(a), b === undefined ? null : await share.resolver.at(b)]
    },
    async ends(): Promise<Ends> {
      const { log, family, resolver } = await current()
      const spans = [...family].flatMap((actor) => log.spanOf(actor) ?? [])
      if (spans.length === 0) return [null, null]
      const { before, after } = spans.reduce(joinSpans)
      return resolver.around(before, after)
    },
    holds: async (path, bytes) => (await current()).resolver.holds(path, bytes),
  }
}
