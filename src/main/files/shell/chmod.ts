// What `chmod` does to the mode of the files that it names.
import type { NewMode } from '../events.ts'
import type { ProgramEffects } from './arguments.ts'

/** Undefined for a mode that says nothing sure of the owner's executable bit, such as `g+w` or `+X`. */
function newModeOf(word: string): NewMode | undefined {
  if (/^[0-7]{3,4}$/.test(word)) return Number.parseInt(word, 8) & 0o777
  const sign = /^(?:[ugo]*u[ugo]*|a)?([+-])[rw]*x[rw]*$/.exec(word)?.[1]
  return sign === undefined ? undefined : sign === '+' ? 'executable' : 'not executable'
}

export function chmod(args: readonly string[]): ProgramEffects {
  // A mode such as `-x` looks like a flag.
  const operands = args.filter((word) => !/^(-[Rfvch]+|--.*)$/.test(word))
  if (args.some((word) => word.startsWith('--reference'))) return { modes: operands }
  return { modes: operands.slice(1), newMode: newModeOf(operands[0] ?? '') }
}

/** An unknown mode becomes 755 or 644, which stand for "executable" and "not executable", as they do in git. */
export function modeAfter(newMode: NewMode, before = 0o644): number {
  if (typeof newMode === 'number') return newMode
  return newMode === 'executable' ? before | 0o100 | ((before & 0o444) >> 2) : before & ~0o111
}
