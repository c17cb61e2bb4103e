// Turns what a node's records tell of files into testimony. The codec reads them plainly, content and all; what is kept
// holds no content, and reads the records again when it is asked for some.
import { Refusal } from '../../shared/errors.ts'
import { oneLine } from '../history/labels.ts'
import type { EventBatch } from './event-log.ts'
import { type EventOrigin, type FileEvent, RISK, type Risk } from './events.ts'

const LABEL_LENGTH = 60

/** One tool call, or one command of the user's. */
export interface CallEvents {
  label: string
  /** The ids that mean just this call, as a moment. */
  moments?: string[]
  /** It can change any file at any time while it runs, as a command or an unknown tool can. */
  isCommand?: boolean
  events: FileEvent[]
}

export interface StepEvents {
  /** Suspicions of what happened before the node. */
  initialEvents?: FileEvent[]
  calls: CallEvents[]
}

export interface StepBatches {
  opening: EventBatch
  /** In the order of the scene's acts. */
  calls: EventBatch[]
  closing: EventBatch
}

export function anyFileMayChange(risk: Risk, why: string): FileEvent {
  return { type: 'possible-write', path: '', risk, why }
}

export const USERS_TURN: FileEvent = anyFileMayChange(RISK.possible, 'it may have been changed by hand')
export const DAMAGED_RECORD: FileEvent = anyFileMayChange(RISK.named, 'a damaged record may have changed it')

/** The evidence of one node is asked for in a row. */
let latest: { read: () => StepEvents; step: StepEvents } | undefined

function withoutContent(events: FileEvent, read: () => StepEvents, act: number, place: number): FileEvent {
  const { type, path } = events
  function again<T extends FileEvent>(): T {
    if (latest?.read !== read) latest = { read, step: read() }
    const found = latest.step.calls[act]?.events[place]
    if (found?.type !== type || found.path !== path)
      throw new Refusal('The history has changed on disk since it was read. Open it again.')
    return found as T
  }
  if (events.type === 'partial-read') return { ...events, fits: (text) => again<typeof events>().fits(text) }
  if (events.type === 'change') {
    const edit = events.edit && (() => again<typeof events>().edit?.() ?? null)
    return { ...events, edit, stated: events.stated && (() => again<typeof events>().stated?.() ?? null) }
  }
  if (events.type !== 'content' || events.content === 'absent') return events
  return {
    ...events,
    content() {
      const { content } = again<typeof events>()
      return content === 'absent' ? null : content()
    },
  }
}

/** For a codec that keeps its own order of events. `read` must give the same evidence each time. */
export function lazyEvents(read: () => FileEvent[]): FileEvent[] {
  const step = (): StepEvents => ({ calls: [{ label: '', events: read() }] })
  return read().map((each, place) => withoutContent(each, step, 0, place))
}

export function originOf(actor: string, record: string, label: string): EventOrigin {
  return { record, label: oneLine(label, LABEL_LENGTH), actor }
}

/** `read` must give the same scene each time. `first` is that scene, where it is at hand. */
export function batchesOfStep(
  actor: string,
  node: { id: string; label: string },
  read: () => StepEvents,
  first = read(),
): StepBatches {
  const { initialEvents, calls } = first
  const by = originOf(actor, node.id, node.label)
  return {
    opening: { by, startsStep: true, initialEvents },
    calls: calls.map(({ label, moments, isCommand, events }, act) => ({
      by: { ...by, label: oneLine(label, LABEL_LENGTH), isCommand },
      startsStep: false,
      moments,
      events: events.map((each, place) => withoutContent(each, read, act, place)),
    })),
    closing: { by, startsStep: false },
  }
}
