// Numbers the conflicts of one file and applies the user's choices to them.
//
// A file's revert can be a sequence of steps, each applied to the result of the one before. All of them ask the same
// `Resolver`. A conflict that has no choice yet is treated as `keep`, so that the later steps run and list theirs too.
import { counted } from '../../shared/format.ts'
import type { Conflict, ConflictChoice, Resolution } from '../../shared/restore.ts'

export const MARKERS = { start: '<<<<<<< now', middle: '=======', end: '>>>>>>> reverted' } as const

export interface FoundConflict extends Omit<Conflict, 'number' | 'resolution'> {
  /** Identifies the part of the change that conflicts. It must not depend on the file's present content. */
  key: string
  /** What happened, for a conflict about the whole file. */
  reason?: string
}

/** Returns what to do at a conflict: always one of its `choices`, which include `keep`. */
export type Resolver = (conflict: FoundConflict) => Resolution

export interface Resolved<T> {
  /** Must not be written if there is a `refusal`. */
  value: T
  conflicts: Conflict[]
  refusal: string | null
}

/** Both sides between markers, each side ending in a newline. */
export function withMarkers(now: string, reverted: string, ending: string): string {
  const ended = (text: string): string => (text === '' || text.endsWith('\n') ? text : text + ending)
  return [MARKERS.start, now, MARKERS.middle, reverted, MARKERS.end].map(ended).join('')
}

function choiceFor(number: number, choices: readonly ConflictChoice[]): Resolution | undefined {
  const choice =
    choices.findLast((each) => each.number === number) ??
    choices.findLast((each) => each.number === undefined && each.path !== undefined) ??
    choices.findLast((each) => each.number === undefined)
  return choice?.resolution
}

/** `numbers` gives each conflict's key its number, and gains the keys that are new. */
async function attempt<T>(
  choices: readonly ConflictChoice[],
  numbers: Map<string, number>,
  revert: (resolver: Resolver) => T | Promise<T>,
): Promise<Resolved<T>> {
  const conflicts: Conflict[] = []
  const reasons = new Set<string>()
  const repeats = new Map<string, number>()
  let places = 0
  const value = await revert(({ key, reason, ...conflict }) => {
    repeats.set(key, (repeats.get(key) ?? 0) + 1)
    const identity = `${repeats.get(key)} ${key}`
    const number = numbers.get(identity) ?? numbers.size + 1
    numbers.set(identity, number)
    const wanted = choiceFor(number, choices)
    const resolution = wanted && conflict.choices.includes(wanted) ? wanted : null
    conflicts.push({ number, ...conflict, resolution })
    if (resolution) return resolution
    if (reason) reasons.add(reason)
    else places++
    if (wanted) reasons.add(`The choices for conflict ${number} are: ${conflict.choices.join(', ')}.`)
    return 'keep'
  })
  const sentences = [
    ...(places > 0 ? [`Later work changed the same lines, in ${counted(places, 'place')}.`] : []),
    ...reasons,
  ]
  return { value, conflicts, refusal: sentences.join(' ') || null }
}

/**
 * Runs `revert` with one file's `choices`. A choice in one step can remove a conflict from a later step, so the numbers
 * come from a first run without any choices: the run that the user saw.
 */
export async function resolving<T>(
  choices: readonly ConflictChoice[],
  revert: (resolver: Resolver) => T | Promise<T>,
): Promise<Resolved<T>> {
  const numbers = new Map<string, number>()
  const first = await attempt([], numbers, revert)
  const resolved = numbers.size > 0 && choices.length > 0 ? await attempt(choices, numbers, revert) : first
  const stray = choices.find(({ number = 0 }) => number > numbers.size)
  return stray ? { ...resolved, refusal: `The file has no conflict ${stray.number}.` } : resolved
}
