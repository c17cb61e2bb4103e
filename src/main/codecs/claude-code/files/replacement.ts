// Replays what the Edit and MultiEdit tools did to a text, forward and backward.
import { type Edit, MISMATCH } from '../../../files/edit.ts'
import { applyHunks, fits, type Hunk } from '../../../files/hunks.ts'
import { type IndentationRestorer, spaced } from '../../../files/stated.ts'

/** An edit that may have been made at more positions than this is not reversed. */
const MOST_POSITIONS = 32

export interface Replacement {
  from: string
  to: string
  everywhere: boolean
}

const straightened = (text: string): string => text.replace(/[‘’]/g, "'").replace(/[“”]/g, '"')

/** The tool matches straight quotes against curly ones, and then curls those of the replacement to suit. */
function curledLike(found: string, replacement: string): string {
  const opens = (at: number): boolean => at === 0 || /[\s([{—–]/.test(replacement.charAt(at - 1))
  return replacement.replace(/["']/g, (quote: string, at: number) => {
    const pair = quote === '"' ? '“”' : '‘’'
    return [...pair].some((curly) => found.includes(curly)) ? pair.charAt(opens(at) ? 0 : 1) : quote
  })
}

/** Null where the tool would have refused. */
function replaced(text: string, { from, to, everywhere }: Replacement): string | null {
  const exactly = text.indexOf(from)
  const at = exactly >= 0 ? exactly : straightened(text).indexOf(straightened(from))
  if (at < 0) return null
  let found = text.slice(at, at + from.length)
  if (!everywhere && text.includes(found, at + found.length)) return null
  const replacement = found === from ? to : curledLike(found, to)
  if (to === '' && !found.endsWith('\n') && text.includes(`${found}\n`)) found += '\n'
  return everywhere
    ? text.replaceAll(found, () => replacement)
    : text.slice(0, at) + replacement + text.slice(at + found.length)
}

/** The texts that `after` may have been made from. Only hunks can distinguish the right one from the others. */
function originsOf(after: string, steps: readonly Replacement[], hunks: readonly Hunk[]): string[] {
  // A patch shows leading tabs as spaces, so its lines are the file's only where there are none.
  if (hunks.length > 0 && !after.includes('\t') && !steps.some(({ from }) => from.includes('\t'))) {
    const before = applyHunks(after, hunks, 'after')
    return before === MISMATCH ? [] : [before]
  }
  const [step] = steps
  if (!step || steps.length > 1 || step.to === '') return []
  const { from, to, everywhere } = step
  if (everywhere && hunks.length > 0) return [after.replaceAll(to, () => from)]
  const origins: string[] = []
  for (let at = after.indexOf(to); at >= 0; at = after.indexOf(to, at + 1)) {
    if (origins.push(after.slice(0, at) + from + after.slice(at + to.length)) > MOST_POSITIONS) return []
  }
  return everywhere && origins.length > 1 ? [] : origins
}

/** `hunks` are those of the result's patch, or none. */
export function replacing(steps: readonly Replacement[], hunks: readonly Hunk[], hasOriginal: boolean): Edit {
  function forward(before: string): string | null | typeof MISMATCH {
    const fitsPatch = fits(before, hunks, 'before')
    if (!fitsPatch && !hasOriginal) return MISMATCH
    const after = steps.reduce<string | null>((text, step) => (text === null ? null : replaced(text, step)), before)
    if (after === null) return hasOriginal ? null : MISMATCH
    return fitsPatch && !fits(after, hunks, 'after') ? null : after
  }

  function backward(after: string): string | null | typeof MISMATCH {
    const written = straightened(steps.at(-1)?.to ?? '')
    if (!fits(after, hunks, 'after') || !straightened(after).includes(written)) return MISMATCH
    const origins = new Set(originsOf(after, steps, hunks).filter((before) => forward(before) === after))
    return origins.size === 1 ? ([...origins][0] as string) : null
  }

  return { forward, backward }
}

/**
 * A patch shows leading tabs as spaces. The edit's own input, or the line that took its place, shows which they were.
 */
export function tabRestorer(steps: readonly Replacement[]): IndentationRestorer {
  const given = steps.flatMap(({ from }) => from.split('\n'))
  const indentOf = (line: string): string => /^[ \t]*/.exec(line)?.[0] ?? ''
  return (line, addedNow, text) => {
    const indent = indentOf(line)
    if (!indent.startsWith('  ')) return line
    const alike = given.filter((each) => spaced(each) === line)
    const indents = new Set(
      (alike.length > 0 ? alike : addedNow).map(indentOf).filter((each) => spaced(each) === indent),
    )
    if (indents.size === 1) return [...indents].join('') + line.slice(indent.length)
    return indents.size === 0 && !/^\t/m.test(text) && /^ {2}/m.test(text) ? line : null
  }
}
