import { type Json, str } from '../../storage/shape.ts'
import { resolvePath } from '../paths.ts'
import { type Evidence, RISK } from './evidence.ts'
import { pathsIn } from './shell/words.ts'

/** Longer strings in a tool's input are content. */
const LONGEST_SCANNED = 4096

/** A tool of which nothing is known could change anything, and above all the files that its input names. */
export function unknownToolEffects(input: Json, cwd: string | null): Evidence[] {
  const texts = Object.values(input)
    .flat()
    .flatMap((value) => str(value) ?? [])
  const names = texts
    .filter(({ length }) => length <= LONGEST_SCANNED)
    .flatMap((text) => [...pathsIn(text), ...(/^[^\n]+\.\w+$/.test(text) ? [text] : [])])
  return [
    { type: 'suspicion', path: '', risk: RISK.possible },
    ...[...new Set(names)].map(
      (path): Evidence => ({ type: 'suspicion', path: resolvePath(cwd, path), risk: RISK.named }),
    ),
  ]
}
