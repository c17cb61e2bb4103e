// Reads a session and its relatives into one event log, and keeps that up to date as their transcripts grow.
import { LRUCache } from 'lru-cache'
import pLimit from 'p-limit'
import { Refusal } from '../../../shared/errors.ts'
import { pacer } from '../../io/pacing.ts'
import { StampCache } from '../../io/stamp-cache.ts'
import { EventLog } from '../event-log.ts'
import type { HistoryEvents } from '../source.ts'
import { inDiskOrder, type TranscriptEvents } from './order.ts'
import { withOverlaps } from './overlaps.ts'
import { withTransfers } from './transfers.ts'

/** The window moves between a session and its subagents, and back to the session before. */
const CACHED_SESSIONS = 2

export interface ReadTranscript<Ref, Reader> {
  ref: Ref
  reader: Reader
}

export interface SessionEvents {
  /** The root's transcript comes first. */
  transcripts: TranscriptEvents[]
  /** Must change when a later record alters what the events of an earlier one show. */
  revision?: number
}

/**
 * All that a codec must implement. Ordering, overlapping calls, missing subagents, caching and refreshing are shared
 * code.
 */
export interface FileEventSource<Ref, Reader> {
  keyOf(ref: Ref): string
  /** Changes whenever the transcript does. */
  stampOf(ref: Ref): string
  /** `outdated` has read an earlier state of the transcript. Throws a `Refusal` where it cannot be read. */
  read(ref: Ref, outdated: Reader | undefined): Promise<Reader>
  /** The transcripts that worked on the same disk, such as its subagents. Those that were found before are skipped. */
  relatives(ref: Ref, reader: Reader): Ref[]
  /** The first transcript is the root. Called only when one of them has changed. */
  events(transcripts: [ReadTranscript<Ref, Reader>, ...ReadTranscript<Ref, Reader>[]]): Promise<SessionEvents>
}

class AssembledSession {
  readonly log: EventLog
  readonly revision: number | undefined
  readonly #ids: ReadonlySet<string>
  readonly #children: Map<string | undefined, TranscriptEvents[]>

  constructor(log: EventLog, { transcripts, revision }: SessionEvents) {
    this.log = log
    this.revision = revision
    this.#ids = new Set(transcripts.map(({ id }) => id))
    this.#children = Map.groupBy(transcripts, ({ parent }) => parent)
  }

  has(id: string): boolean {
    return this.#ids.has(id)
  }

  eventsOf(id: string): HistoryEvents {
    const family = new Set([id])
    for (const member of family) for (const child of this.#children.get(member) ?? []) family.add(child.id)
    return { log: this.log, actor: id, family }
  }
}

/** `earlier` is the same session before it grew. Its derivations are kept for the files that did not change. */
export async function assemble(events: SessionEvents, earlier?: AssembledSession): Promise<AssembledSession> {
  const log = new EventLog()
  const pace = pacer()
  for (const batch of withOverlaps(withTransfers(inDiskOrder(events.transcripts)))) {
    log.add(batch)
    await pace()
  }
  if (earlier && earlier.revision === events.revision) log.derivations.inherit(earlier.log.derivations)
  return new AssembledSession(log, events)
}

export class Assembler<Ref, Reader> {
  readonly #source: FileEventSource<Ref, Reader>
  /** Readers keep their position in a file, so two loads must not interleave. */
  readonly #queue = pLimit(1)
  readonly #readers = new StampCache<Promise<Reader>>()
  readonly #assembled = new StampCache<Promise<AssembledSession>>(1)

  constructor(source: FileEventSource<Ref, Reader>) {
    this.#source = source
  }

  /** Returns the same session for as long as none of its transcripts has changed. */
  load(root: Ref): Promise<AssembledSession> {
    return this.#queue(() => this.#load(root))
  }

  async #load(root: Ref): Promise<AssembledSession> {
    const source = this.#source
    const stamps: string[] = []
    const read = async (ref: Ref): Promise<ReadTranscript<Ref, Reader>> => {
      const key = source.keyOf(ref)
      const stamp = source.stampOf(ref)
      const reader = await this.#readers.get(key, stamp, async (outdated) => source.read(ref, await outdated))
      stamps.push(key, stamp)
      return { ref, reader }
    }

    const transcripts: Parameters<typeof source.events>[0] = [await read(root)]
    const found = new Set([source.keyOf(root)])
    for (const { ref, reader } of transcripts) {
      for (const relative of source.relatives(ref, reader)) {
        if (found.has(source.keyOf(relative))) continue
        found.add(source.keyOf(relative))
        try {
          transcripts.push(await read(relative))
        } catch (error) {
          // A relative that cannot be read counts as missing. Any other error is a fault, and must not be hidden.
          if (!(error instanceof Refusal)) throw error
        }
      }
    }
    return this.#assembled.get('', stamps.join('\n'), async (earlier) =>
      assemble(await source.events(transcripts), await earlier),
    )
  }
}

/** Returns the function that gives the assembler of a session, by a key that its subagents share. */
export function assemblersOf<Ref, Reader>(
  source: FileEventSource<Ref, Reader>,
): (key: string) => Assembler<Ref, Reader> {
  const assemblers = new LRUCache<string, Assembler<Ref, Reader>>({
    max: CACHED_SESSIONS,
    memoMethod: () => new Assembler(source),
  })
  return (key) => assemblers.memo(key)
}
