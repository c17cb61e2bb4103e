// Follows a file back through moves and copies. If it came from a place that a revert cannot restore, and is no longer
// there, it is the only copy of its content.
import { shownPath } from '../../history/paths.ts'
import type { FileResolver } from '../file-resolver.ts'
import { isAtOrBelow } from '../reach.ts'
import type { FileParts, Piece } from './parts.ts'
import { type WritingCall, writesTo } from './writing-calls.ts'

/** A limit on following a file back through moves, which can go round in a circle. */
const MOST_MOVES = 8

export interface MovesContext {
  resolver: FileResolver
  root: string | null
  /** The tick that a revert goes back to. */
  start: number
  partsOf(name: string): FileParts
  /** Whether the disk, as it is now, shows that nothing is at this absolute path. */
  isGone(path: string): boolean
}

/** Empty where a revert puts the file back at its source. */
export interface Origin {
  /** The call during which the file was first written, under whatever name. */
  madeBy?: WritingCall
  /** A sentence on where the file came from. */
  onlyCopy?: string
}

/**
 * Where the call may have taken the file from: one path for each reading of the command, whose target may be a file or
 * a folder. A target that is one of the file's folders counts only for a file that `isNew`.
 */
function sourcesOf(call: WritingCall, path: string, isNew: boolean, how: 'movedFrom' | 'copiedFrom'): string[] {
  return writesTo(call, path).flatMap((write) => {
    const source = write.type === 'removal' ? undefined : write[how]
    const below = path.slice(write.path.length)
    return source === undefined || (below !== '' && !isNew) ? [] : source && source + below
  })
}

export class Moves {
  readonly #context: MovesContext

  constructor(context: MovesContext) {
    this.#context = context
  }

  /** `pieces` are consecutive changes of the file by the work that is reverted. */
  async originOf(name: string, pieces: readonly Piece[], depth = 0): Promise<Origin> {
    const { resolver, root, isGone } = this.#context
    const path = resolver.absolutePath(name)
    let origin: Origin = { madeBy: pieces[0]?.calls[0] }
    for (const { calls, pair } of pieces) {
      for (const call of calls) {
        const moved = sourcesOf(call, path, !pair.exists.before, 'movedFrom')
        const copied = sourcesOf(call, path, !pair.exists.before, 'copiedFrom')
        const sources = moved.length > 0 || !copied.every(isGone) ? moved : copied
        if (sources.length === 0) continue
        const found = await this.#originOfAny(sources, call, depth)
        if (found) {
          if (sources === moved) origin = found
          continue
        }
        const place = sources.at(-1) ? shownPath(root, sources.at(-1) as string) : 'another place'
        const how = sources === moved ? `moved here from ${place}` : `copied from ${place}, which no longer exists`
        return { onlyCopy: `The file was ${how}. A revert does not put it back there, so this is its only copy.` }
      }
    }
    return origin
  }

  async #originOfAny(sources: readonly string[], call: WritingCall, depth: number): Promise<Origin | undefined> {
    for (const source of sources) {
      const origin = await this.#originOfSource(source, call, depth)
      if (origin) return origin
    }
    return undefined
  }

  /** Undefined unless a revert puts the file back at `source`, or the work that is reverted made it there. */
  async #originOfSource(source: string, call: WritingCall, depth: number): Promise<Origin | undefined> {
    if (source === '' || depth > MOST_MOVES) return undefined
    const { root, start, partsOf } = this.#context
    const name = shownPath(root, source)
    if (!(await this.#isKnownAt(name, call.ticks.before))) {
      const earlier = sourcesOf(call, source, true, 'movedFrom')
      if (earlier.length > 0) return this.#originOfAny(earlier, call, depth + 1)
      const isOutput = writesTo(call, source).some((write) => write.type === 'possible-write' && write.isOutput)
      return isOutput ? { madeBy: call } : undefined
    }
    // By default, a revert writes nothing outside the project.
    const putBack = root !== null && isAtOrBelow(source, root) ? {} : undefined
    if (await this.#isKnownAt(name, start)) return putBack
    const pieces = await partsOf(name).pieces(start, call.ticks.before)
    if (pieces.length === 0 || !pieces.every(({ isReverted }) => isReverted))
      return pieces.at(-1)?.author === 'outside' ? putBack : undefined
    const origin = await this.originOf(name, pieces, depth + 1)
    return origin.onlyCopy ? undefined : origin
  }

  /** Whether the file exists then, with known content. */
  async #isKnownAt(name: string, tick: number): Promise<boolean> {
    const state = await this.#context.resolver.stateOf(name, tick)
    return Boolean(state && 'kind' in state && state.kind !== 'absent')
  }
}
