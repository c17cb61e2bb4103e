// A command is recorded when it ends, but may have acted at any time since it began.
import { type Evidence, RISK } from '../../../history/files/evidence.ts'
import { lingering } from '../../../history/files/lingering.ts'
import { pathKey, selfAndFolders } from '../../../history/paths.ts'
import type { Note } from './notes.ts'

const isGrave = (each: Evidence): boolean => each.type !== 'suspicion' || each.risk >= RISK.named
const holds = (folder: string, path: string): boolean => selfAndFolders(pathKey(path)).includes(pathKey(folder))

/** What it surely did stands only for the files that nothing else touched meanwhile. */
function withoutContested(evidence: readonly Evidence[], meanwhile: readonly Note[]): Evidence[] {
  const isContested = ({ path }: Evidence): boolean =>
    meanwhile.some((note) =>
      note.evidence?.some((other) => isGrave(other) && (holds(other.path, path) || holds(path, other.path))),
    )
  return evidence.filter((each) => each.type === 'suspicion' || !isContested(each))
}

/** `notes` are in order of time. Each command casts its suspicions where it began too, and fainter ones on the way. */
export function withOverlaps(notes: readonly Note[]): Note[] {
  const before = notes.map((): Note[] => [])
  const own = notes.map((note, index) => {
    const { since = Infinity, evidence = [], by, call } = note
    let first = index
    while (first > 0 && (notes[first - 1] as Note).time > since) first--
    const meanwhile = notes.slice(first, index)
    const aside = { ...by, record: '' }
    // The snapshot that a hook took before it belongs here.
    if (first < index) before[first]?.push({ by: aside, startsStep: false, time: since, offset: note.offset, call })
    if (evidence.length === 0) return note
    if (meanwhile.every((other) => !other.evidence?.length && other.by.record === by.record)) return note
    const suspicions = evidence.filter(({ type }) => type === 'suspicion')
    const faint = [...lingering(suspicions, by.label), ...suspicions.filter((each) => !isGrave(each))]
    for (const [place, other] of meanwhile.entries()) {
      const cast = place === 0 ? suspicions : other.startsStep || meanwhile[place - 1]?.evidence?.length ? faint : []
      if (cast.length > 0)
        before[first + place]?.push({
          ...other,
          by: aside,
          startsStep: false,
          finds: undefined,
          call: undefined,
          evidence: cast,
        })
    }
    return { ...note, evidence: withoutContested(evidence, meanwhile) }
  })
  return own.flatMap((note, index) => [...(before[index] as Note[]), note])
}
