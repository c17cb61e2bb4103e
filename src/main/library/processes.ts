// Tracks the processes that agents have recorded in their stores, and the histories that they work on.
import type { RecordedProcess, Store } from '../codecs/codec.ts'
import { codecOf } from '../codecs/index.ts'
import type { Summarized } from '../history/history.ts'
import { isWithin } from '../io/files.ts'

/** A process may still write for a moment after its record is removed. */
const FINAL_WRITE_MS = 2000

type TrackedProcess = RecordedProcess & { source: string; goneAt?: number }

const nameOf = ({ source, id, folder }: TrackedProcess): string => `${source} ${id} ${folder}`

export class Processes {
  #known = new Map<string, TrackedProcess>()
  #byId = new Map<string, TrackedProcess[]>()

  /** Returns the ids of the histories whose process has changed state. */
  refresh(stores: readonly Store[]): Set<string> {
    const distinct = new Map(stores.map((store) => [`${store.source} ${store.path}`, store]))
    const recorded = [...distinct.values()].flatMap((store) =>
      (codecOf(store).processesIn?.(store) ?? []).map((each): TrackedProcess => ({ ...each, source: store.source })),
    )
    const gone = (each: TrackedProcess): TrackedProcess => {
      const { goneAt = Date.now() } = this.#known.get(nameOf(each)) ?? {}
      return { ...each, state: 'gone', waitingFor: undefined, goneAt }
    }
    // A process that exits removes its record. A killed process leaves its record, possibly next to that of its
    // successor.
    const all = [
      ...[...this.#known.values(), ...recorded.filter(({ state }) => state === 'gone')].map(gone),
      ...recorded.filter(({ state }) => state !== 'gone'),
    ]
    const known = new Map(all.map((each) => [nameOf(each), each]))
    const changed = [...known].filter(([name, { state, waitingFor }]) => {
      const before = this.#known.get(name)
      return before?.state !== state || before.waitingFor !== waitingFor
    })
    this.#known = known
    this.#byId = Map.groupBy(known.values(), ({ id }) => id)
    return new Set(changed.map(([, { id }]) => id))
  }

  /**
   * The state of the process that works on a history. A subagent runs in its session's process, so for a subagent the
   * result only says whether that process is alive.
   */
  of(
    path: string,
    { summary }: Summarized,
    session: string,
  ): Pick<RecordedProcess, 'state' | 'waitingFor' | 'pid'> | undefined {
    const found = this.#byId
      .get(session)
      ?.find(({ source, folder }) => source === summary.source && isWithin(folder, path))
    const updatedAt = summary.updatedAt ?? 0
    // If the history was written after the process ended, something that records no process has continued it.
    if (!found || updatedAt > (found.goneAt ?? Infinity) + FINAL_WRITE_MS) return undefined
    if (session === summary.id || found.state === 'gone') return found
    return { state: updatedAt < (found.startedAt ?? 0) ? 'gone' : 'alive', pid: found.pid }
  }
}
