// What the library shows of a history, from its first and last facts.
import type { Status } from '../../shared/model.ts'
import { Builder } from './builder/builder.ts'
import { asks } from './builder/entry.ts'
import type { Fact } from './facts.ts'
import type { Latest } from './history.ts'
import { labelled } from './message-labels.ts'

export interface Opening {
  startedAt: number | null
  /** The first thing that the user asked of the model, by a prompt or a command. */
  request: string | null
  /** The first reply or event, to name a history that has no request. */
  firstLabel: string | null
}

/** Reads no further than the first request. */
export function openingOf(facts: Iterable<Fact>): Opening {
  const opening: Opening = { startedAt: null, request: null, firstLabel: null }
  for (const fact of facts) {
    const { kind, traits, label, isInjected } = labelled(fact)
    opening.startedAt ??= fact.time
    if (!label || traits?.inline || traits?.synthetic || kind === 'output') continue
    if ((kind === 'prompt' || kind === 'command') && asks(fact) && !isInjected) return { ...opening, request: label }
    // A slash command that the model never sees, such as one that picks the model, says nothing of the work.
    if (kind !== 'command' || !label.startsWith('/')) opening.firstLabel ??= label
  }
  return opening
}

export interface Closing {
  status: Status
  openEnded: boolean
  updatedAt: number | null
  latest: Latest
  /** `doubtful`: before a compaction, an agent may write old records again, which look new when only a tail is read. */
  certainty: 'sure' | 'doubtful' | 'none'
}

/** `facts` may be just the last facts of a history. */
export function closingOf(facts: Iterable<Fact>): Closing {
  const builder = new Builder()
  for (const fact of facts) builder.add(fact)
  const { status, openEnded, group, isBehindCompaction } = builder.finalState()
  const certainty = !group ? 'none' : isBehindCompaction && status !== 'complete' ? 'doubtful' : 'sure'
  return { status, openEnded, updatedAt: builder.updatedAt, latest: builder.latest(), certainty }
}
