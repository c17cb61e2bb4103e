// Finds the files that a call moved in from a place that a revert cannot restore. Each is the only copy of its content.
import { shownPath } from '../../history/paths.ts'
import type { FileResolver } from '../file-resolver.ts'
import type { FileState } from '../states.ts'
import type { FileParts, Piece } from './parts.ts'
import { type WritingCall, writesTo } from './writing-calls.ts'

/** A limit on following a file back through moves, which can go round in a circle. */
const MOST_MOVES = 8

const isPresent = (state: FileState | undefined): boolean =>
  Boolean(state && 'kind' in state && state.kind !== 'absent')

/** Where the call may have moved the file from. A move to one of its folders counts only for a file that `isNew`. */
function sourcesOf(call: WritingCall, path: string, isNew: boolean): string[] {
  return writesTo(call, path).flatMap((write) => {
    if (write.type === 'removal' || write.movedFrom === undefined) return []
    const below = path.slice(write.path.length)
    return below !== '' && !isNew ? [] : write.movedFrom && write.movedFrom + below
  })
}

export class Moves {
  readonly #resolver: FileResolver
  readonly #root: string | null
  /** The tick that a revert goes back to. */
  readonly #start: number
  readonly #partsOf: (name: string) => FileParts

  constructor(resolver: FileResolver, root: string | null, start: number, partsOf: (name: string) => FileParts) {
    this.#resolver = resolver
    this.#root = root
    this.#start = start
    this.#partsOf = partsOf
  }

  /** `onlyCopy` is a sentence on where the file came from. */
  async into(name: string, pieces: readonly Piece[], depth = 0): Promise<{ isMoved?: boolean; onlyCopy?: string }> {
    const path = this.#resolver.absolutePath(name)
    let isMoved = false
    for (const { calls, pair } of pieces) {
      for (const call of calls) {
        const sources = sourcesOf(call, path, !pair.exists.before)
        isMoved ||= sources.length > 0
        if (sources.length === 0 || (await this.#isAnyRecoverable(sources, call, depth))) continue
        const place = sources.at(-1) ? shownPath(this.#root, sources.at(-1) as string) : 'another place'
        return {
          isMoved,
          onlyCopy: `It was moved here from ${place}, which is not recorded, so this is its only copy.`,
        }
      }
    }
    return { isMoved }
  }

  /** `sources` are the readings of one move, whose target may be a file or a folder. */
  async #isAnyRecoverable(sources: readonly string[], call: WritingCall, depth: number): Promise<boolean> {
    for (const source of sources) if (await this.#isRecoverable(source, call, depth)) return true
    return false
  }

  /** Whether a revert puts the file back at `source`, or the work that is reverted made it there. */
  async #isRecoverable(source: string, call: WritingCall, depth: number): Promise<boolean> {
    if (source === '' || depth > MOST_MOVES) return false
    const name = shownPath(this.#root, source)
    if (!isPresent(await this.#resolver.stateOf(name, call.ticks.before))) {
      const earlier = sourcesOf(call, source, true)
      if (earlier.length > 0) return this.#isAnyRecoverable(earlier, call, depth + 1)
      return writesTo(call, source).some((write) => write.type === 'possible-write' && write.isOutput)
    }
    if (isPresent(await this.#resolver.stateOf(name, this.#start))) return true
    const pieces = await this.#partsOf(name).pieces(this.#start, call.ticks.before)
    const isAgents = pieces.length > 0 && pieces.every(({ isReverted }) => isReverted)
    return isAgents && !(await this.into(name, pieces, depth + 1)).onlyCopy
  }
}
