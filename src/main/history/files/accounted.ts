// The snapshots at a history's nodes, from the evidence of its files.
import type { HistoryNode } from '../../../shared/model.ts'
import type { Side } from '../../../shared/views.ts'
import { Account } from './account.ts'
import { type Chronicle, joined } from './chronicle.ts'
import type { Ends, Moment, Snapshot, Snapshots } from './snapshot.ts'

/** One history's share in a chronicle. */
export interface Share {
  chronicle: Chronicle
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
export function accountedSnapshots(
  { caveat, root }: Pick<Snapshots, 'caveat' | 'root'>,
  nodes: readonly HistoryNode[],
  load: () => Promise<Share>,
): Snapshots {
  let byId: Map<string, HistoryNode> | undefined
  let last: (Share & { account: Account }) | undefined

  async function current(): Promise<Share & { account: Account }> {
    const share = await load()
    if (last?.chronicle !== share.chronicle)
      last = { ...share, account: new Account(share.chronicle, root, share.isRoot ? undefined : share.family) }
    return last
  }

  function tickOf({ chronicle, actor }: Share, moment: string, side: Side): number | undefined {
    byId ??= new Map(nodes.map((node) => [node.id, node]))
    const node = byId.get(moment)
    const span =
      chronicle.spanOf(actor, [moment, ...(node?.aliases ?? [])]) ??
      chronicle.momentOf(actor, moment) ??
      chronicle.spanOf(actor, [node?.id ?? nodes.findLast(({ aliases }) => aliases.includes(moment))?.id ?? moment])
    // A first node that no record stands for, such as a prompt that only the parent holds.
    return span?.[side] ?? (node?.parent === null ? chronicle.spanOf(actor)?.before : undefined)
  }

  return {
    caveat,
    root,
    usualSide: 'after',
    share: load,
    async at(moment: string, side: Side, only?: string): Promise<Snapshot | null> {
      const share = await current()
      const tick = tickOf(share, moment, side)
      return tick === undefined ? null : share.account.at(tick, only)
    },
    async changedBetween(from: Moment, to: Moment): Promise<string[] | null> {
      const share = await current()
      const [a, b] = [tickOf(share, ...from), tickOf(share, ...to)]
      return a === undefined || b === undefined ? null : share.account.changedBetween(a, b)
    },
    async around(from: Moment, to: Moment): Promise<Ends> {
      const share = await current()
      const [a, b] = [tickOf(share, ...from), tickOf(share, ...to)]
      if (a !== undefined && b !== undefined) return share.account.around(a, b)
      return [a === undefined ? null : await share.account.at(a), b === undefined ? null : await share.account.at(b)]
    },
    async ends(): Promise<Ends> {
      const { chronicle, family, account } = await current()
      const spans = [...family].flatMap((actor) => chronicle.spanOf(actor) ?? [])
      if (spans.length === 0) return [null, null]
      const { before, after } = spans.reduce(joined)
      return account.around(before, after)
    },
    holds: async (path, bytes) => (await current()).account.holds(path, bytes),
  }
}
