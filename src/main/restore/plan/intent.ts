// From the ticked files to the record that announces them.
import { randomBytes } from 'node:crypto'
import { Refusal } from '../../../shared/errors.ts'
import { approachTo, directEntryAt, entryAt } from '../disk/observe.ts'
import { type Change, FORMAT_VERSION, type Folder, type RestoreRecord } from '../journal/format.ts'
import { isChange, type Job, type Step } from './step.ts'

const MOST_REFUSALS_NAMED = 20

export interface Intent {
  record: RestoreRecord
  /** What is still to do of the record. */
  steps: Step[]
  foldersToMake: Folder[]
}

/** Throws a `Refusal` that names each of `paths` that cannot be written. */
export function chosenSteps({ steps }: Job, paths: readonly string[]): Step[] {
  const planned = new Set(steps.map(({ path }) => path))
  const ticked = new Set(paths)
  const chosen = steps.filter(({ path }) => ticked.has(path))
  const refusals = [
    ...[...ticked.difference(planned)].map((path) => `${path}: It is not in the plan.`),
    ...chosen.filter(({ refusal }) => refusal).map(({ path, refusal }) => `${path}: ${refusal}`),
    ...chosen
      .filter(({ needs }) => needs !== undefined && !ticked.has(needs))
      .map(({ path, needs }) => `${path}: It is moved to ${needs}, so both must be written or neither.`),
  ]
  if (refusals.length === 0) return chosen
  const unnamed = refusals.splice(MOST_REFUSALS_NAMED).length
  throw new Refusal([...refusals, ...(unnamed ? [`And ${unnamed} more.`] : []), 'Nothing was changed.'].join('\n'))
}

/** Whether the user unticked a file that needs changing. */
export function leavesOut({ steps }: Job, chosen: readonly Step[]): boolean {
  const ticked = new Set(chosen)
  return steps.some((step) => step.selected && !ticked.has(step) && (step.refusal || isChange(step)))
}

/** The folders that the files need, and with `all`, every one of `remembered` that is free to make. */
function missingFolders(steps: readonly Step[], remembered: readonly Folder[], all: boolean): Folder[] {
  const paths = new Set<string>()
  for (const { target, after } of steps)
    if (after.kind !== 'missing') for (const path of approachTo(target).missingFolders) paths.add(path)
  for (const { path } of all ? remembered : []) {
    const approach = approachTo(path)
    if (!approach.obstacle && !entryAt(path)) for (const folder of [...approach.missingFolders, path]) paths.add(folder)
  }
  const modes = new Map(remembered.map(({ path, mode }) => [path, mode]))
  return [...paths].map((path) => ({ path, mode: modes.get(path) ?? null }))
}

function presentFolders(folders: readonly Folder[]): Folder[] {
  return folders.flatMap(({ path }) => {
    const stats = directEntryAt(path)
    return stats?.isDirectory() ? { path, mode: stats.mode & 0o7777 } : []
  })
}

function changeOf({ path, target, origin, before, after }: Step): Change {
  return { path, target, origin, before, after }
}

function finishing(record: RestoreRecord, steps: Step[], whole: boolean): Intent {
  const foldersToMake = missingFolders(steps, record.madeFolders, whole)
  const madeFolders = [...new Map([...record.madeFolders, ...foldersToMake].map((f) => [f.path, f])).values()]
  const undoes = record.undoes && { id: record.undoes.id, whole: record.undoes.whole && whole }
  return { record: { ...record, madeFolders, undoes }, steps, foldersToMake }
}

export function intentOf(job: Job, chosen: readonly Step[]): Intent {
  const { title, root, basis } = job
  const steps = chosen.filter(isChange)
  const whole = !leavesOut(job, chosen)
  if (basis?.purpose === 'finish') return finishing(basis.record, steps, whole)
  const foldersToMake = missingFolders(steps, basis?.record.removedFolders ?? [], whole)
  const record: RestoreRecord = {
    version: FORMAT_VERSION,
    title,
    time: Date.now(),
    root,
    token: randomBytes(8).toString('hex'),
    undoes: basis && { id: basis.id, whole },
    changes: steps.map(changeOf),
    madeFolders: foldersToMake,
    removedFolders: presentFolders(basis?.record.madeFolders ?? []),
  }
  return { record, steps, foldersToMake }
}
