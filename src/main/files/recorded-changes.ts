import { bisect } from '../../shared/bisect.ts'
import { shownPath } from '../history/paths.ts'
import type { FindPossibleWrite } from './event-index.ts'
import type { DatedFileEvent } from './events.ts'
import { type EventOrigin, RISK } from './events.ts'
import type { RecordedChange } from './snapshot.ts'

/** The calls that changed one file after the tick `from` and up to `to`, or whose command was meant to. */
export function changesBetween(
  events: readonly DatedFileEvent[],
  findWriteByName: FindPossibleWrite,
  root: string | null,
  from: number,
  to: number,
): RecordedChange[] {
  const byCall = new Map<EventOrigin, RecordedChange & { at: number }>()
  const after = (tick: number): number => bisect(events.length, (index) => (events[index] as DatedFileEvent).at > tick)
  for (
    let command = findWriteByName(from, to);
    command?.risk === RISK.likely;
    command = findWriteByName(command.at, to)
  )
    byCall.set(command.by, { record: command.by.record, label: command.by.label, at: command.at })
  for (const event of events.slice(after(from), after(to))) {
    const { by, at } = event
    if (event.type === 'content' && event.isRemoval)
      byCall.set(by, { record: by.record, label: by.label, at, ...byCall.get(by), isCertain: true })
    if (event.type !== 'change') continue
    const movedFrom = event.movedFrom && shownPath(root, event.movedFrom)
    // A command that changes a file twice states neither change whole.
    const stated = byCall.get(by)?.stated ? undefined : event.stated
    byCall.set(by, {
      record: by.record,
      label: by.label,
      at,
      isCertain: true,
      stated,
      movedFrom,
      mayCreate: event.mayCreate,
    })
  }
  return [...byCall.values()].sort((a, b) => a.at - b.at)
}
