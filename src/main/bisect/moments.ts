// The moments of a branch at which the command is worth running, and the files to run it on.
import { bisect } from '../../shared/bisect.ts'
import type { BisectRange } from '../../shared/bisecting.ts'
import { Refusal } from '../../shared/errors.ts'
import type { UnknownPath } from '../../shared/fork.ts'
import type { HistoryNode } from '../../shared/model.ts'
import type { Side } from '../../shared/views.ts'
import { pacer } from '../io/pacing.ts'
import { type ProjectStates, pointOf, type StateFile } from '../review/project-state/project-states.ts'

export interface Moment {
  node: HistoryNode
  point: readonly [string, Side]
}

export interface TestedFiles {
  files: StateFile[]
  /** The files that keep the moment from being tested. */
  unknown: UnknownPath[]
  /** The paths whose content is only probable. */
  assumed: string[]
}

/** The good moment, each later one at which files may have changed, and the bad one. */
export async function momentsOf(states: ProjectStates, { good, bad }: BisectRange): Promise<Moment[]> {
  const { history, disk } = states
  const { tree } = history
  const last = bad ?? tree.history.graph.head
  if (last === null) throw new Refusal('The history has no steps.')
  const branch = tree.branchTo(last)
  const start = good === undefined ? branch.findIndex(({ inherited }) => !inherited) : branch.indexOf(tree.node(good))
  const first = branch[start]
  if (!first || start === branch.length - 1)
    throw new Refusal('The good node must come before the bad one, on the same branch.')

  let previous: Moment = { node: first, point: good === undefined ? [first.id, 'before'] : pointOf(history, first.id) }
  const moments = [previous]
  const writeTimes = [...(disk?.files.values() ?? [])].flatMap(({ since, isIgnored }) => (isIgnored ? [] : since))
  writeTimes.sort((a, b) => a - b)
  async function mayDiffer(from: Moment['point'], to: Moment['point']): Promise<boolean> {
    if ((await history.compare(from, to)).some(({ change }) => change)) return true
    const after = states.timeOf(from) ?? Infinity
    const upTo = states.timeOf(to) ?? 0
    const nextWrite = writeTimes[bisect(writeTimes.length, (index) => (writeTimes[index] as number) > after)]
    if (nextWrite !== undefined && nextWrite <= upTo) return true
    return (await states.headAt(from))?.commit !== (await states.headAt(to))?.commit
  }
  const pace = pacer()
  for (const node of branch.slice(start)) {
    const moment = { node, point: pointOf(history, node.id) }
    const isBad = node === branch.at(-1)
    if (String(moment.point) === String(previous.point) || !(isBad || history.mayChangeFiles(node))) continue
    if (isBad || (await mayDiffer(previous.point, moment.point))) moments.push(moment)
    previous = moment
    await pace()
  }
  return moments
}

/**
 * A file that only the disk has, such as `.env` or a test that was written since, is the same in every run. That does not
 * hold for one that was written while the history ran, since a step may have done so.
 */
export async function filesAt(states: ProjectStates, point: Moment['point']): Promise<TestedFiles> {
  const { disk } = states
  const { head, time, files, uncertain } = await states.at(point)
  const end = states.timeOf('end') ?? 0
  const tested: TestedFiles = { files: files.filter(({ path }) => !disk?.isDependency(path)), unknown: [], assumed: [] }
  for (const { path, reason, kind } of uncertain.filter(({ path }) => !disk?.isDependency(path))) {
    const onDisk = disk?.files.get(path)
    if (kind === 'assumed') tested.assumed.push(path)
    else if (kind === 'unknown' && !disk?.isIgnored(path)) tested.unknown.push({ path, reason })
    if (kind !== 'newer' || !onDisk || (head && onDisk.isTracked)) continue
    const isOfRun = onDisk.since <= end
    const bornAt = onDisk.stats.birthtimeMs
    if (bornAt > (time ?? 0) && bornAt <= end) continue
    const now = states.fileNow(path)
    if (isOfRun && !onDisk.isIgnored) tested.unknown.push({ path, reason })
    else if (now) tested.files.push(now)
  }
  return tested
}
