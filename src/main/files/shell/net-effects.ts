// What remains of a command's effects at its end, which is the only moment of it that a history has.
import type { FileEvent, PossibleWrite, SureTransfer } from '../events.ts'
import { mayReachInto } from '../reach.ts'
import { isRenaming } from './file-programs.ts'

const isWrite = (event: FileEvent | undefined): event is PossibleWrite => event?.type === 'possible-write'

/** Drops each removal that the rest of the command may have undone, as in `rm -rf out && sh build.sh`. */
export function withSureRemovals(effects: readonly FileEvent[], hooks: ReadonlySet<FileEvent>): FileEvent[] {
  // Going backward, these are the writes after the current effect. A detached one may come at any time.
  const later = effects.filter((event) => isWrite(event) && event.isDetached) as PossibleWrite[]
  const kept: FileEvent[] = []
  for (const event of effects.toReversed()) {
    if (isWrite(event) && !event.changesMode && !hooks.has(event)) later.push(event)
    if (event.type !== 'removal' || !later.some((write) => mayReachInto(write, event.path))) kept.push(event)
  }
  return kept.reverse()
}

/**
 * Makes one move of `mv a t && mv t b`, where nothing else in between touches t or b. `first` and `second` are the
 * indexes of the writes that hold the two transfers.
 */
function joinMoves(effects: FileEvent[], first: number, second: number): void {
  const earlier = effects[first] as PossibleWrite
  const later = effects[second] as PossibleWrite
  const { transfer: start } = earlier
  const { transfer: end } = later
  effects[first] = { ...earlier, transfer: undefined }
  effects[second] = { ...later, transfer: undefined }
  const toTarget = effects[second - 1]
  if (!start?.isMove || !end || !isWrite(toTarget) || toTarget.path !== end.target) return
  effects[second - 1] = { ...toTarget, movedFrom: start.source }
  const isOwn = ({ path }: FileEvent): boolean => path === start.source
  if (!effects.slice(first + 1, second - 1).every(isOwn)) return
  const targetIs = isRenaming(start.source, end.target) ? 'file' : undefined
  const transfer: SureTransfer = { ...start, target: end.target, targetIs, via: [...start.via, end.source] }
  // The source's own write and its removal must follow the transfer.
  const ofSource = effects.slice(first + 1, second - 1)
  effects.splice(
    first + 1,
    second - first,
    { ...toTarget, movedFrom: start.source, isFile: targetIs === 'file' },
    { ...later, movedFrom: start.source, transfer },
    ...ofSource,
  )
}

/** A file that the command makes and then moves away is not listed, since it exists neither before nor after. */
export function withoutTemporaryFiles(all: readonly FileEvent[]): FileEvent[] {
  const effects = [...all]
  const temporary = new Set<string>()
  /** By path, the index of the transfer that put something there. */
  const arrivals = new Map<string, number>()
  for (const [index, event] of all.entries()) {
    if (!isWrite(event) || !event.transfer) continue
    const { source, target, targetIs, isMove } = event.transfer
    const arrival = arrivals.get(source)
    if (isMove && arrival !== undefined) {
      temporary.add(source)
      arrivals.delete(source)
      joinMoves(effects, arrival, index)
    }
    const holder = effects.findLastIndex((each, at) => at <= index && isWrite(each) && each.transfer?.target === target)
    if (holder >= 0 && targetIs !== 'folder') arrivals.set(target, holder)
  }
  return effects.map((event) => (isWrite(event) && temporary.has(event.path) ? { ...event, isFile: false } : event))
}
