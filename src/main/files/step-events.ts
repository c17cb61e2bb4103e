// Turns the file events of a node's records into batches. The codec reads the events with their content. The batches
// hold no content, and read the records again when it is needed, so that a long history fits in memory.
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
  /** The call can change any file at any time while it runs, as a command or an unknown tool can. */
  isCommand?: boolean
  /** The user typed the command. */
  isUsers?: boolean
  /** The call ran at the same time as the one before it. */
  isParallel?: boolean
  /** The call kept running after its result. */
  isBackground?: boolean
  events: FileEvent[]
}

export interface StepEvents {
  calls: CallEvents[]
}

export interface StepBatches {
  opening: EventBatch
  /** One for each call, in the same order. */
  calls: EventBatch[]
  closing: EventBatch
}

export function anyFileMayChange(risk: Risk, why: string): FileEvent {
  return { type: 'possible-write', path: '', risk, why }
}

export const DAMAGED_RECORD: FileEvent = anyFileMayChange(RISK.named, 'a damaged record may have changed it')
/** For a result whose call is missing from the transcript. */
export const UNRECORDED_CALL: FileEvent = anyFileMayChange(
  RISK.named,
  'a call that is not recorded may have changed it',
)
/** For the end of the records that a fork copied. */
export const FORKED: FileEvent = anyFileMayChange(
  RISK.possible,
  'the session that this one was forked from may have changed it',
)

/** A command that only prints a file counts as a read. */
export function mayWrite(events: readonly FileEvent[] = []): boolean {
  return events.some(({ type }) => type !== 'content' && type !== 'partial-read')
}

/** The last step that was read again. The events of one step are usually needed in a row. */
let latest: { read: () => StepEvents; step: StepEvents } | undefined

function withoutContent(event: FileEvent, read: () => StepEvents, call: number, index: number): FileEvent {
  const { type, path } = event
  function again<T extends FileEvent>(): T {
    if (latest?.read !== read) latest = { read, step: read() }
    const found = latest.step.calls[call]?.events[index]
    if (found?.type !== type || found.path !== path)
      throw new Refusal('The history has changed on disk since it was read. Open it again.')
    return found as T
  }
  if (event.type === 'partial-read') return { ...event, fits: (text) => again<typeof event>().fits(text) }
  if (event.type === 'change') {
    const edit = event.edit && (() => again<typeof event>().edit?.() ?? null)
    return { ...event, edit, stated: event.stated && (() => again<typeof event>().stated?.() ?? null) }
  }
  if (event.type !== 'content' || event.content === 'absent') return event
  return {
    ...event,
    content() {
      const { content } = again<typeof event>()
      return content === 'absent' ? null : content()
    },
  }
}

/** The events of one call without their content. `read` must give the same events each time. */
export function lazyEvents(read: () => FileEvent[], first = read()): FileEvent[] {
  const step = (): StepEvents => ({ calls: [{ label: '', events: read() }] })
  return first.map((each, index) => withoutContent(each, step, 0, index))
}

export function originOf(actor: string, record: string, label: string): EventOrigin {
  return { record, label: oneLine(label, LABEL_LENGTH), actor }
}

/** `read` must give the same events each time. `first` saves the first reading, where the caller has its result. */
export function batchesOfStep(
  actor: string,
  node: { id: string; label: string },
  read: () => StepEvents,
  first = read(),
): StepBatches {
  const by = originOf(actor, node.id, node.label)
  let overlaps = -1
  return {
    opening: { by, startsStep: true },
    calls: first.calls.map(({ label, moments, isCommand, isUsers, isParallel, isBackground, events }, call) => {
      overlaps = isParallel ? overlaps + 1 : 0
      return {
        by: { ...by, label: oneLine(label, LABEL_LENGTH), isCommand, isUsers },
        startsStep: false,
        moments,
        events: events.map((each, index) => withoutContent(each, read, call, index)),
        run: { overlaps, isBackground },
      }
    }),
    closing: { by, startsStep: false },
  }
}
