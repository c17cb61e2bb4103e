// A command is recorded when it ends, but may have acted at any time since it began.

import { backgroundRisk } from '../../../files/background-risk.ts'
import { type FileEvent, RISK } from '../../../files/events.ts'
import { pathKey, selfAndFolders } from '../../../history/paths.ts'
import type { RolloutBatch } from './reader.ts'

const isGrave = (each: FileEvent): boolean => each.type !== 'possible-write' || each.risk >= RISK.named
const holds = (folder: string, path: string): boolean => selfAndFolders(pathKey(path)).includes(pathKey(folder))

/** What it surely did stands only for the files that nothing else touched meanwhile. */
function withoutContested(events: readonly FileEvent[], meanwhile: readonly RolloutBatch[]): FileEvent[] {
  const isContested = ({ path }: FileEvent): boolean =>
    meanwhile.some((note) =>
      note.events?.some((other) => isGrave(other) && (holds(other.path, path) || holds(path, other.path))),
    )
  return events.filter((each) => each.type === 'possible-write' || !isContested(each))
}

/** `notes` are in order of time. Each command casts its suspicions where it began too, and fainter ones on the way. */
export function withOverlaps(notes: readonly RolloutBatch[]): RolloutBatch[] {
  const before = notes.map((): RolloutBatch[] => [])
  const own = notes.map((note, index) => {
    const { since = Infinity, events = [], by, call } = note
    let first = index
    while (first > 0 && (notes[first - 1] as RolloutBatch).time > since) first--
    const meanwhile = notes.slice(first, index)
    const aside = { ...by, record: '' }
    // The snapshot that a hook took before it belongs here.
    if (first < index) before[first]?.push({ by: aside, startsStep: false, time: since, offset: note.offset, call })
    if (events.length === 0) return note
    if (meanwhile.every((other) => !other.events?.length && other.by.record === by.record)) return note
    const writes = events.filter(({ type }) => type === 'possible-write')
    const faint = [...backgroundRisk(writes, by.label), ...writes.filter((each) => !isGrave(each))]
    for (const [place, other] of meanwhile.entries()) {
      const cast = place === 0 ? writes : other.startsStep || meanwhile[place - 1]?.events?.length ? faint : []
      if (cast.length > 0)
        before[first + place]?.push({
          ...other,
          by: aside,
          startsStep: false,
          initialEvents: undefined,
          call: undefined,
          events: cast,
        })
    }
    return { ...note, events: withoutContested(events, meanwhile) }
  })
  return own.flatMap((note, index) => [...(before[index] as RolloutBatch[]), note])
}
