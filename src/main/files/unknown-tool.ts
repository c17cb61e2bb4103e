import { resolvePath } from '../history/paths.ts'
import { type Json, str } from '../storage/shape.ts'
import { type FileEvent, RISK } from './events.ts'
import { pathsIn } from './shell/words.ts'

/** Longer strings in a tool's input are assumed to be content, and are not scanned for paths. */
const LONGEST_SCANNED = 4096

/** A tool of which nothing is known could change anything, and above all the files that its input names. */
export function unknownToolEffects(input: Json, cwd: string | null): FileEvent[] {
  const texts = Object.values(input)
    .flat()
    .flatMap((value) => str(value) ?? [])
  const names = texts
    .filter(({ length }) => length <= LONGEST_SCANNED)
    .flatMap((text) => [...pathsIn(text), ...(/^[^\n]+\.\w+$/.test(text) ? [text] : [])])
  return [
    { type: 'possible-write', path: '', risk: RISK.possible },
    ...[...new Set(names)].map(
      (path): FileEvent => ({ type: 'possible-write', path: resolvePath(cwd, path), risk: RISK.named }),
    ),
  ]
}
