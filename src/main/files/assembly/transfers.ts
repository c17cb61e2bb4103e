// Works out which files a `cp` or `mv` took where. `mv a b` renames a file, renames a folder, or puts either into the
// folder b. The command's text rarely says which, but the other events often do. Where nothing does, only the possible
// writes remain.
import { posix } from 'node:path'
import { pathKey } from '../../history/paths.ts'
import { exists } from '../constructors.ts'
import { type FileEvent, RISK, type SureTransfer } from '../events.ts'
import { isAtOrBelow, mayReach, mayReachInto } from '../reach.ts'
import type { OrderedBatch } from './order.ts'

const transferIn = (event: FileEvent): SureTransfer | undefined =>
  event.type === 'possible-write' ? event.transfer : undefined
const isSame = (a: string, b: string): boolean => pathKey(a) === pathKey(b)
const isBelow = (path: string, folder: string): boolean => isAtOrBelow(path, folder) && !isSame(path, folder)
const isGone = (event: FileEvent): boolean =>
  event.type === 'removal' || (event.type === 'content' && event.content === 'absent')
const showsFile = (event: FileEvent): boolean =>
  event.type === 'change' || event.type === 'partial-read' || (event.type === 'content' && !isGone(event))

/** The files at or below `path` after `events`. The value is false for one that a command may have deleted since. */
function filesAfter(events: readonly FileEvent[], path: string): Map<string, boolean> {
  const files = new Map<string, boolean>()
  for (const event of events) {
    if (showsFile(event)) {
      if (isAtOrBelow(event.path, path)) files.set(event.path, true)
    } else if (isGone(event)) {
      for (const file of files.keys()) if (isAtOrBelow(file, event.path)) files.delete(file)
    } else if (event.type === 'possible-write' && event.risk >= RISK.named) {
      for (const file of files.keys()) if (mayReach(event, file)) files.set(file, false)
    }
  }
  return files
}

/**
 * The files at or below `path` that `events` find there, before anything is known to make or replace them. With
 * `isStrict`, before anything may have.
 */
function filesFoundBy(events: readonly FileEvent[], path: string, isStrict: boolean): string[] {
  const first = new Map<string, boolean>()
  for (const event of events) {
    if (event.type === 'possible-write') {
      if (
        isStrict
          ? event.risk > RISK.none && mayReachInto(event, path)
          : event.transfer && isAtOrBelow(path, event.transfer.target)
      )
        break
    } else if (isGone(event) && isAtOrBelow(path, event.path)) break
    else if (event.type !== 'tree' && isAtOrBelow(event.path, path) && !first.has(event.path))
      first.set(event.path, showsFile(event) && (event.type !== 'change' || event.edit !== undefined))
  }
  return [...first].flatMap(([file, wasThere]) => (wasThere ? file : []))
}

/** The path that the source has afterwards, if the events show it. `known` are the files at or below the source. */
function destinationOf(
  transfer: SureTransfer,
  known: readonly string[],
  before: readonly FileEvent[],
  after: readonly FileEvent[],
): string | undefined {
  const { source, target, targetIs, via } = transfer
  const inside = posix.join(target, posix.basename(via.at(-1) ?? source))
  const holdsFiles = (folder: string): boolean =>
    filesAfter(before, folder)
      .keys()
      .some((file) => isBelow(file, folder))
  if (via.some(holdsFiles)) return undefined
  if (targetIs === 'folder' || holdsFiles(target)) return inside
  const found = filesFoundBy(after, target, false)
  if (filesAfter(before, target).has(target) || found.some((file) => isSame(file, target))) return target
  const isFolder = known.some((file) => isBelow(file, source))
  if (!isFolder && (known.length > 0 || transfer.isFileName) && found.length > 0) return inside
  const fits = (place: string): boolean =>
    found.some((file) => known.some((own) => isSame(file, place + own.slice(source.length))))
  if (fits(inside) !== fits(target)) return fits(inside) ? inside : target
  if (found.some((file) => isSame(file, inside))) return isFolder ? undefined : inside
  return targetIs === 'file' && !isFolder ? target : undefined
}

function eventsOfFile(from: string, to: string, isMove: boolean): FileEvent[] {
  const origin = isMove ? { movedFrom: from } : { copiedFrom: from, mayCreate: true }
  return [
    { ...exists(from), copiedTo: to },
    { type: 'change', path: to, keepsContent: true, ...origin },
  ]
}

/** The events for each file that is known to have gone from the source to `destination`. */
function eventsOfFiles(
  { source, isMove, isFileName }: SureTransfer,
  destination: string,
  known: Map<string, boolean>,
  after: readonly FileEvent[],
): FileEvent[] {
  const files = new Map(known)
  // `cp -r` adds to a folder that may have had other files.
  for (const file of filesFoundBy(after, destination, true))
    if (isMove || isSame(file, destination)) files.set(source + file.slice(destination.length), true)
  if (files.has(source) || (files.size === 0 && isFileName)) return eventsOfFile(source, destination, isMove)
  return [...files].flatMap(([from, isThere]) => {
    const path = destination + from.slice(source.length)
    if (isThere) return eventsOfFile(from, path, isMove)
    return { type: 'possible-write', path, risk: RISK.likely, isFile: true, movedFrom: isMove ? from : undefined }
  })
}

export function withTransfers(ordered: readonly OrderedBatch[]): readonly OrderedBatch[] {
  if (!ordered.some(({ batch }) => batch.events?.some(transferIn))) return ordered
  const all = ordered.flatMap(({ batch: { initialEvents = [], events = [] } }) => [...initialEvents, ...events])
  /** The events so far, with those that transfers have added. */
  const before: FileEvent[] = []
  let position = 0
  return ordered.map((entry) => {
    const { initialEvents = [], events = [] } = entry.batch
    for (const event of initialEvents) before.push(event)
    position += initialEvents.length
    const start = before.length
    for (const event of events) {
      position++
      if (event.type !== 'possible-write' || !event.transfer) {
        before.push(event)
        continue
      }
      // The write to the path inside the target holds the transfer, and follows the write to the target, if any.
      const { transfer, ...toInside } = event
      const previous = before.length > start ? before.at(-1) : undefined
      const toTarget = previous?.type === 'possible-write' && previous.path === transfer.target ? previous : undefined
      if (toTarget) before.pop()
      const after = all.slice(position)
      const known = filesAfter(before, transfer.source)
      const destination = destinationOf(transfer, [...known.keys()], before, after)
      if (toTarget && destination !== toInside.path)
        before.push(destination ? { ...toTarget, risk: RISK.likely } : { ...toTarget, isFile: false })
      if (destination !== transfer.target) before.push(toInside)
      if (destination) for (const each of eventsOfFiles(transfer, destination, known, after)) before.push(each)
    }
    return events.some(transferIn) ? { ...entry, batch: { ...entry.batch, events: before.slice(start) } } : entry
  })
}
