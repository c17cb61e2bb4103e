// Splits a file's change between two points into parts, each with its author. For example:
//
//   states:   A   Edit   B   (the user types)   C   `sed -i`   D   Edit   E
//   parts:    A→B agent      B→C outside        C→E agent
import type { Author } from '../../../shared/changes.ts'
import { pathKey } from '../../history/paths.ts'
import type { EventLog, TickSpan } from '../event-log.ts'
import { RISK } from '../events.ts'
import { type FilePair, pairOfStates } from '../pairs.ts'
import type { SnapshotFile } from '../snapshot.ts'
import type { FileState } from '../states.ts'
import { type Attribution, attribute, type Circumstances, namesFile } from './attribution.ts'
import type { Commits } from './committed.ts'
import { editsOf, withoutEdits } from './edits.ts'
import { type Period, periodsOf } from './periods.ts'
import { namesLink, otherSessionIn } from './snapshot-evidence.ts'
import { type WritingCall, type WritingCalls, writesTo } from './writing-calls.ts'

const MAY_HOLD_OTHERS =
  'The file was not recorded just before and after the agent’s call, so a person may have made part of the change.'
const MAY_BE_OLDER =
  'The file was not recorded just before the agent’s call, so the content to put back may be out of date.'

export interface ChangePart extends FilePair {
  author: Author
  /** Why the author is not `agent`, as a sentence. */
  reason?: string
  /** A revert takes this part out: it is the agent's, or a deletion while only the agent's command may have run. */
  isReverted: boolean
  /** Why a revert must not select the file, although the part is the agent's. */
  caution?: string
  /** Set where a move brought the file from somewhere unrecorded, so that it is the only copy. A sentence. */
  onlyCopy?: string
  /** It changed during the agent's command, but is older than that. It may be a file that the command moved. */
  isOlder?: boolean
  /** The single changes that it joins. Absent where the source stores whole states. */
  pieces?: readonly Piece[]
}

export interface PartsContext {
  log: EventLog
  calls: WritingCalls
  commits: Commits
  root: string | null
  ownerOf: Circumstances['ownerOf']
}

/** The file at a tick. */
interface Side {
  tick: number
  state: FileState | undefined
}

export interface Piece extends Attribution {
  sides: [Side, Side]
  pair: FilePair
  isReverted: boolean
  /** Its calls state all that they did, so its sides need not be exact. */
  isEdit: boolean
}

export interface Run {
  part: ChangePart
  pieces: Piece[]
}

const known = (state: FileState | undefined): SnapshotFile | undefined => (state && 'kind' in state ? state : undefined)

const isSure = ({ state }: Side): boolean => Boolean(known(state) && !known(state)?.doubt)

/** The times before, between and after the pieces at whose ends the file is unknown or in doubt. */
export function unseenAround(start: Side, pieces: readonly Piece[], end: Side): TickSpan[] {
  return [...pieces.map(({ sides }) => sides[0]), end].flatMap((next, index) => {
    const last = pieces[index - 1]?.sides[1] ?? start
    return last.tick < next.tick && !(isSure(last) && isSure(next)) ? { before: last.tick, after: next.tick } : []
  })
}

export class FileParts {
  readonly #context: PartsContext
  /** As snapshots spell it. */
  readonly #name: string
  readonly #path: string
  readonly #stateAt: (tick: number) => Promise<FileState | undefined>

  constructor(
    context: PartsContext,
    name: string,
    path: string,
    stateAt: (tick: number) => Promise<FileState | undefined>,
  ) {
    this.#context = context
    this.#name = name
    this.#path = path
    this.#stateAt = stateAt
  }

  /** Each single change, in order. */
  async pieces(from: number, to: number): Promise<Piece[]> {
    const { log, calls } = this.#context
    const pieces: Piece[] = []
    let last = await this.#sideAt(from)
    for (const period of periodsOf(log.index, calls, this.#path, from, to)) {
      const before = period.from === last.tick ? last : await this.#sideAt(period.from)
      const after = await this.#sideAt(period.to)
      if (before.tick > last.tick) pieces.push(...(await this.#unexplained(last, before)))
      pieces.push(...(await this.#inPeriod(period, before, after)))
      last = after
    }
    if (last.tick < to) pieces.push(...(await this.#unexplained(last, await this.#sideAt(to))))
    return pieces
  }

  /** Joins consecutive pieces of one author, so that each run of the agent's is reverted in one merge. */
  async runs(pieces: readonly Piece[]): Promise<Run[]> {
    const groups: Piece[][] = []
    for (const piece of await this.#withoutUndone(pieces)) {
      const group = groups.at(-1)
      if (group && this.#continues(group.at(-1) as Piece, piece)) group.push(piece)
      else groups.push([piece])
    }
    const runs: Run[] = []
    for (const group of groups) {
      const [first] = group as [Piece]
      const { author, reason, isReverted } = first
      const sides: [Side, Side] = [first.sides[0], (group.at(-1) as Piece).sides[1]]
      const pair = group.length === 1 ? first.pair : await this.#pairOf(...sides)
      const caution = isReverted && !group.every(({ isEdit }) => isEdit) ? this.#cautionOn(pair, sides) : undefined
      if (pair.change)
        runs.push({ part: { ...pair, author, reason, isReverted, caution, pieces: group }, pieces: group })
    }
    return runs
  }

  /**
   * Leaves out the agent's pieces that someone else took back exactly, along with the piece that did so. For example, if
   * the agent made A→B and B→C, and a rewind made C→B, only A→B is left, and nothing in the file is another author's.
   */
  async #withoutUndone(pieces: readonly Piece[]): Promise<Piece[]> {
    const kept: Piece[] = []
    for (const piece of pieces) {
      const start = piece.isReverted ? -1 : await this.#firstUndoneBy(piece, kept)
      if (start < 0) kept.push(piece)
      else kept.length = start
    }
    return kept
  }

  /** The index of the piece, among the agent's last ones, that began with the file as `piece` left it. -1 if none did. */
  async #firstUndoneBy({ sides: [, after] }: Piece, earlier: readonly Piece[]): Promise<number> {
    if (!isSure(after)) return -1
    for (let index = earlier.length - 1; earlier[index]?.author === 'agent'; index--) {
      const [before] = (earlier[index] as Piece).sides
      if (!isSure(before)) continue
      const { change, unknown } = await this.#pairOf(before, after)
      if (!change && !unknown) return index
    }
    return -1
  }

  async #sideAt(tick: number): Promise<Side> {
    return { tick, state: await this.#stateAt(tick) }
  }

  #pairOf(before: Side, after: Side): Promise<FilePair> {
    return pairOfStates(this.#name, before.state, after.state)
  }

  /** Where the state between two pieces is unknown, it can hide a change by someone else. */
  #continues(last: Piece, next: Piece): boolean {
    if (last.author !== next.author || last.isReverted !== next.isReverted) return false
    // Whatever the file held in between, the next call left none of it.
    if (next.pair.change === 'deleted' || (!next.isEdit && next.calls.some(({ by }) => !by.isCommand))) return true
    const between = [last.sides[1], next.sides[0]] as const
    const areEdits = last.isEdit && next.isEdit
    if (between.every(({ state }) => known(state)))
      return areEdits || !between.some((side) => this.#isOpenToOthers(side))
    return !areEdits && !this.#mayOthersWrite(between[0].tick, between[1].tick)
  }

  #mayOthersWrite(from: number, to: number): boolean {
    const { log, calls, root, ownerOf } = this.#context
    const isOthers = (call: WritingCall): boolean =>
      ownerOf(call) !== 'agent' &&
      editsOf(call, this.#path).length === 0 &&
      writesTo(call, this.#path).some(
        (write) => namesFile(write, root) || ('risk' in write && write.risk === RISK.likely),
      )
    return log.hasUsersTurn(from, to) || calls.between(from, to).some(isOthers)
  }

  /** Whether the side was seen at another time, and someone else had the chance to change the file in between. */
  #isOpenToOthers({ tick, state }: Side): boolean {
    const { doubt, seenAt = tick } = known(state) ?? {}
    return doubt !== undefined && this.#mayOthersWrite(Math.min(tick, seenAt), Math.max(tick, seenAt))
  }

  #cautionOn({ change, unknown }: FilePair, [before, after]: [Side, Side]): string | undefined {
    if (unknown) return undefined
    if (change !== 'deleted' && this.#isOpenToOthers(after)) return MAY_HOLD_OTHERS
    return this.#isOpenToOthers(before) ? MAY_BE_OLDER : undefined
  }

  async #inPeriod(period: Period, before: Side, after: Side): Promise<Piece[]> {
    const { call, timed } = period
    if (!call && !timed) return this.#unexplained(before, after, period)
    const running = timed
      ? this.#context.calls.running(...timed)
      : { foreground: [call as WritingCall], background: [] }
    const isIdle = period.trees?.[1].meanwhile?.isIdle === true
    const foreground = isIdle ? [] : running.foreground
    const editing = foreground.filter(
      (each) => editsOf(each, this.#path).length > 0 && each.ticks.after > period.from && each.ticks.before < period.to,
    )

    const pieces: Piece[] = []
    let end = after
    for (const each of editing.toReversed()) {
      const start = await this.#beforeEdit(each, before, end)
      if (!start) break
      pieces.unshift(...(await this.#piece(start, end, period, { foreground: [each], background: [] }, true)))
      foreground.splice(foreground.indexOf(each), 1)
      if (start === before && editing[0] === each) return pieces
      end = start
    }
    const rest = { foreground, background: running.background }
    if (!timed && foreground.length === 0) return [...(await this.#unexplained(before, end, period)), ...pieces]
    return [...(await this.#piece(before, end, period, rest, false)), ...pieces]
  }

  /** The side just before the call's edits, where `after` is the one just after them. */
  async #beforeEdit(call: WritingCall, before: Side, after: Side): Promise<Side | undefined> {
    const first = known(before.state)
    const last = known(after.state)
    // An edit with an unknown side is reverted as its call states it. Two sides from one observation differ by it alone.
    if (!first || !last || (first.seenAt !== undefined && first.seenAt === last.seenAt)) return before
    const state = await withoutEdits(first, last, editsOf(call, this.#path))
    return state && (state === first ? before : { tick: before.tick, state })
  }

  /** A difference that no call's events account for. It arose at any time between the two observations. */
  async #unexplained(before: Side, after: Side, period?: Period): Promise<Piece[]> {
    const ticks = [before, after].flatMap(({ tick, state }) => [tick, known(state)?.seenAt ?? tick])
    const range = { from: Math.min(...ticks, period?.from ?? Infinity), to: Math.max(...ticks, period?.to ?? 0) }
    const pair = await this.#pairOf(before, after)
    if (!pair.change) return []
    const key = pathKey(this.#path)
    const hasOwnPeriod = (call: WritingCall): boolean =>
      writesTo(call, this.#path).some(
        (write) => write.type !== 'possible-write' || (write.risk === RISK.likely && pathKey(write.path) === key),
      )
    const { foreground, background } = this.#context.calls.running(range.from, range.to)
    const running = { foreground: foreground.filter((call) => !hasOwnPeriod(call)), background }
    return this.#piece(before, after, { ...range, trees: period?.trees }, running, false)
  }

  async #piece(
    before: Side,
    after: Side,
    period: Period,
    running: Pick<Circumstances, 'foreground' | 'background'>,
    isEdit: boolean,
  ): Promise<Piece[]> {
    const pair = await this.#pairOf(before, after)
    if (!pair.change) return []
    const { log, root, commits, ownerOf } = this.#context
    const path = this.#path
    const { trees } = period
    const attribution = await attribute({
      ...running,
      path,
      root,
      ownerOf,
      isTimed: Boolean(period.timed ?? period.call),
      hasUsersTurn: log.hasUsersTurn(period.from, period.to) || running.foreground.some(({ isCutOff }) => isCutOff),
      otherSession: trees && !isEdit ? otherSessionIn(trees, path) : undefined,
      namesLink: (call) => trees !== undefined && namesLink(trees[0], call),
      async isCommitted(side) {
        const file = pair[side]
        const bytes = file?.kind === 'file' ? await file.read().catch(() => null) : null
        return bytes ? commits.hold(path, bytes) : file?.kind === 'absent'
      },
    })
    const { author, calls } = attribution
    const mayHaveDeleted = (call: WritingCall): boolean =>
      ownerOf(call) === 'agent' && (call.isCutOff || calls.every((each) => each.until > each.to))
    const isReverted =
      author === 'agent' || (author === 'unclear' && pair.change === 'deleted' && calls.some(mayHaveDeleted))
    return [{ ...attribution, sides: [before, after], pair, isReverted, isEdit }]
  }
}
