// Lets a file take the place of others that the same plan deletes, and leaves it out where that cannot be done.
import { explain } from '../disk/errors.ts'
import { ancestorsOf } from '../disk/observe.ts'
import { entriesFrom, type Obstacle, obstacleTo } from '../disk/obstacles.ts'
import { STAGED_FILE } from '../disk/writer.ts'
import { entersGit, folded, ignoresCase } from './names.ts'
import { block, type Clearing, isChange, type Step } from './step.ts'

const pathsTo = (target: string): string[] => [...ancestorsOf(target), target]
const isLeftOut = ({ selected, blocked }: Step): boolean => !selected || blocked !== undefined
const isDeletion = ({ after }: Step): boolean => after.kind === 'missing'

/**
 * Sets each step's `contested` paths, before the disk is looked at. On a disk that ignores case, deleting `lib/a` and
 * creating `Lib/a` is a rename, in which `lib` and `Lib` must be told apart.
 */
export function markContested(steps: readonly Step[]): void {
  const caseByFolder = new Map<string, boolean>()
  const renamed = new Set<string>()
  for (const twins of Map.groupBy(steps, ({ target }) => folded(target)).values()) {
    const deleted = twins.find(isDeletion)
    const created = twins.find((step) => !isDeletion(step))
    if (!deleted || !created || deleted.target === created.target) continue
    if (!ignoresCase(created.target, caseByFolder)) continue
    const shared = new Set(pathsTo(deleted.target))
    for (const path of pathsTo(created.target)) if (!shared.has(path)) renamed.add(folded(path))
    deleted.needs ??= created.path
  }
  const targets = new Set(steps.map(({ target }) => target))
  for (const step of steps)
    step.contested = pathsTo(step.target).filter(
      (path) => (path !== step.target && targets.has(path)) || (renamed.size > 0 && renamed.has(folded(path))),
    )
}

/** How to remove the obstacle, or why it must stay. */
function clearingOf({ at, occupant }: Obstacle, deletionOf: (path: string) => Step | undefined): Clearing | string {
  const clearing: Clearing = { at, deletions: [], folders: [] }
  for (const { path, isFolder } of entriesFrom(occupant)) {
    // The files that a stopped restore had staged are removed before this one starts.
    if (!isFolder && STAGED_FILE.test(path)) continue
    const deletion = isFolder ? undefined : deletionOf(path)
    if (deletion) clearing.deletions.push(deletion)
    else if (isFolder && !entersGit(path)) clearing.folders.push(path)
    else if (path === occupant) return `${occupant} is in the way, and this plan does not delete it.`
    else return `The folder ${occupant} is in the way. It contains ${path}, which this plan does not delete.`
  }
  return clearing
}

/** Leaves out each step that depends on one that is left out, until none is left. */
function blockDependents(steps: readonly Step[]): void {
  const byPath = new Map(steps.map((step) => [step.path, step]))
  for (let isSettled = false; !isSettled; ) {
    isSettled = true
    for (const step of steps.filter(({ blocked }) => blocked === undefined)) {
      const destination = step.needs === undefined ? undefined : byPath.get(step.needs)
      const staying = step.clearing?.deletions.find(isLeftOut)
      if (destination && isLeftOut(destination) && isChange(step))
        step.blocked = `The file would be moved to ${destination.path}, which is not selected.`
      else if (staying) step.blocked = `${staying.path} is in the way, and its deletion is not selected.`
      else continue
      isSettled = false
    }
  }
}

/** Gives a `clearing` to each step that has an obstacle, or blocks it. The steps have been examined. */
export function clearWays(steps: readonly Step[]): void {
  const caseByFolder = new Map<string, boolean>()
  const deletions = Map.groupBy(
    steps.filter((step) => isDeletion(step) && isChange(step) && !step.refusal),
    ({ target }) => folded(target),
  )
  // Thousands of files can have the same obstacle.
  const known = new Map<string, Clearing | string>()
  const deletionOf = (path: string): Step | undefined =>
    deletions.get(folded(path))?.find(({ target }) => target === path || ignoresCase(path, caseByFolder))

  for (const step of steps) {
    if (isDeletion(step) || step.before.kind !== 'missing' || step.blocked !== undefined) continue
    try {
      const obstacle = obstacleTo(step)
      if (!obstacle) continue
      const clearing = known.get(obstacle.at) ?? clearingOf(obstacle, deletionOf)
      known.set(obstacle.at, clearing)
      if (typeof clearing === 'string') block(step, clearing)
      else step.clearing = clearing
    } catch (error) {
      step.refusal ??= explain(error)
    }
  }
  blockDependents(steps)
}
