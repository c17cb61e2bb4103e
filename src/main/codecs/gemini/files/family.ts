// A session with its subagents as one chronicle, in the order of the disk, kept up to date as their files grow.
import { LRUCache } from 'lru-cache'
import { Refusal } from '../../../../shared/errors.ts'
import { freshly, type HistoryEvents } from '../../../files/derived-snapshots.ts'
import { type EventBatch, EventLog } from '../../../files/event-log.ts'
import { RISK } from '../../../files/events.ts'
import { anyFileMayChange } from '../../../files/step-events.ts'
import { stampOf } from '../../../io/files.ts'
import { pacer } from '../../../io/pacing.ts'
import { childrenOf, filesIn, type GeminiRef, rootOf } from '../refs.ts'
import { Transcript } from '../transcript.ts'
import { Checkpoints } from './checkpoints.ts'
import { type NodeBatches, TranscriptReader } from './reader.ts'

const NO_TRANSCRIPT = anyFileMayChange(RISK.named, 'a subagent, whose record is missing, may have changed it')

interface Child {
  id: string
  nodes: NodeBatches[]
}

const whole = ({ opening, calls, closing }: NodeBatches): EventBatch[] => [opening, ...calls, closing]

/** The node whose call names it. One that is still running, or was killed, is known only by when it began. */
function spawnerOf({ id, nodes: [first] }: Child, nodes: readonly NodeBatches[]): NodeBatches | undefined {
  const named = nodes.find(({ agents }) => agents.some((agent) => agent.id === id))
  const earlier = nodes.filter(({ time }) => time <= (first?.time ?? 0))
  return named ?? earlier.findLast(({ agents }) => agents.some((agent) => !agent.id)) ?? earlier.at(-1) ?? nodes[0]
}

/** Subagents that were called in a row work at the same time, so their steps are merged by time. */
function withChildren({ opening, calls, closing, agents }: NodeBatches, children: readonly Child[]): EventBatch[] {
  const calledAt = (id: string): number =>
    (agents.find((agent) => agent.id === id) ?? agents.find((agent) => !agent.id))?.place ?? calls.length
  const firstOfRow = (place: number): number =>
    agents.some((agent) => agent.place === place - 1) ? firstOfRow(place - 1) : place
  const byPlace = Map.groupBy(children, ({ id }) => firstOfRow(calledAt(id)))
  const isMissing = (place: number): boolean =>
    agents.some((agent) => agent.place === place && !children.some(({ id }) => id === (agent.id ?? id)))
  const own = [...calls.map((act, place) => (isMissing(place) ? { ...act, events: [NO_TRANSCRIPT] } : act)), closing]
  const merged = own.flatMap((batch, place) => {
    const steps = (byPlace.get(place) ?? []).flatMap(({ nodes }) => nodes)
    return [...steps.sort((a, b) => a.endedAt - b.endedAt).flatMap(whole), batch]
  })
  return [opening, ...merged]
}

class Family {
  readonly told = freshly(() => this.#look())
  readonly #root: GeminiRef
  readonly #members = new Map<string, TranscriptReader>()
  #checkpoints: Checkpoints | null | undefined
  #last: { stamp: string; log: EventLog; actors: Set<string> } | undefined

  constructor(root: GeminiRef) {
    this.#root = root
  }

  async #look(): Promise<{ log: EventLog; actors: Set<string> }> {
    const refs = childrenOf(this.#root)
    const stamp = stampOf(...[this.#root, ...refs].flatMap(filesIn))
    if (this.#last?.stamp === stamp) return this.#last
    const main = await this.#read(this.#root)
    this.#checkpoints ??= Checkpoints.of(main.transcript)
    const checkpoints = (await this.#checkpoints?.refresh()) ?? null
    const { nodes, after } = await main.tell(main.transcript.header.kind !== 'subagent', checkpoints)
    const children: Child[] = []
    for (const ref of refs) {
      try {
        children.push({ id: ref.id, nodes: (await (await this.#read(ref)).tell(false, checkpoints)).nodes })
      } catch (error) {
        // A record that cannot be read counts as missing.
        if (!(error instanceof Refusal)) throw error
      }
    }
    const bySpawner = Map.groupBy(children, (each) => spawnerOf(each, nodes))
    const log = new EventLog()
    const pace = pacer()
    for (const node of nodes) {
      for (const batch of withChildren(node, bySpawner.get(node) ?? [])) log.add(batch)
      await pace()
    }
    for (const batch of bySpawner.get(undefined)?.flatMap((child) => child.nodes.flatMap(whole)) ?? []) log.add(batch)
    log.add({ by: { record: '', label: 'the end', actor: this.#root.id }, startsStep: true, initialEvents: after })
    if (this.#last) log.derivations.inherit(this.#last.log.derivations)
    this.#last = { stamp, log, actors: new Set([this.#root, ...children].map(({ id }) => id)) }
    return this.#last
  }

  async #read(ref: GeminiRef): Promise<TranscriptReader> {
    const known = this.#members.get(ref.path)
    this.#members.delete(ref.path)
    const member =
      known && (await known.transcript.readOn()) ? known : new TranscriptReader(await new Transcript(ref).read())
    this.#members.set(ref.path, member)
    return member
  }
}

const families = new LRUCache<string, Family>({ max: 2 })
const roots = new WeakMap<GeminiRef, GeminiRef>()

/** `readAt` is when the history was read. A subagent's share is in its session's chronicle, where that is at hand. */
export async function shareOf(ref: GeminiRef, readAt: number): Promise<HistoryEvents> {
  const root = roots.get(ref) ?? rootOf(ref)
  roots.set(ref, root)
  const key = filesIn(root).join('\n')
  const family = families.get(key) ?? new Family(root)
  families.set(key, family)
  const { log, actors } = await family.told(readAt)
  return { log: log, actor: ref.id, family: root === ref ? actors : new Set([ref.id]), isRoot: root === ref }
}
