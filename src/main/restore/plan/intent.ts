// From the ticked files to the record that announces them.
import { randomBytes } from 'node:crypto'
import { Refusal } from '../../../shared/errors.ts'
import type { RestoreResult } from '../../../shared/restore.ts'
import { ancestorsOf, approachTo, directEntryAt, entryAt } from '../disk/observe.ts'
import { type Change, FORMAT_VERSION, type Folder, type RestoreRecord } from '../journal/format.ts'
import { folded } from './names.ts'
import { isChange, type Job, type Step } from './step.ts'

const MOST_REFUSALS_NAMED = 20

export interface Intent {
  record: RestoreRecord
  /** What is still to do of the record. */
  steps: Step[]
  foldersToMake: Folder[]
  /** The folders of `foldersToMake` whose place is free only after the deletions. */
  lateFolders: Folder[]
}

/** Throws a `Refusal` that names each of `paths` that cannot be written. */
export function chosenSteps({ steps }: Job, paths: readonly string[]): Step[] {
  const planned = new Set(steps.map(({ path }) => path))
  const ticked = new Set(paths)
  const chosen = steps.filter(({ path }) => ticked.has(path))
  const refusals = [
    ...[...ticked.difference(planned)].map((path) => `${path}: The file is not in the plan.`),
    ...chosen.filter(({ refusal }) => refusal).map(({ path, refusal }) => `${path}: ${refusal}`),
    ...chosen
      .filter((step) => step.needs !== undefined && !ticked.has(step.needs) && isChange(step))
      .map(({ path, needs }) => `${path}: The file would be moved to ${needs}, so select both paths or neither.`),
    ...chosen.flatMap(({ path, clearing }) => {
      const staying = clearing?.deletions.find((deletion) => !ticked.has(deletion.path))
      return staying ? `${path}: ${staying.path} is in the way, so it must be deleted too.` : []
    }),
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

/** The files that the plan was meant to change and that are not written, because something stops them. */
export function notDoneOf({ steps }: Job, chosen: readonly Step[]): RestoreResult['notDone'] {
  const ticked = new Set(chosen)
  const notDone = steps.flatMap((step) => {
    const reason = step.blocked ?? step.refusal
    return step.selected && !ticked.has(step) && reason ? { path: step.path, reason } : []
  })
  return notDone.length > 0 ? notDone : undefined
}

/** The folders that the files need, and with `all`, every one of `remembered` that is free to make. */
function missingFolders(
  steps: readonly Step[],
  remembered: readonly Folder[],
  all: boolean,
): Pick<Intent, 'foldersToMake' | 'lateFolders'> {
  const vacated = new Set(
    steps.flatMap(({ target, after, clearing }) => (after.kind === 'missing' ? target : (clearing?.at ?? []))),
  )
  const files = new Set(steps.filter(({ after }) => after.kind !== 'missing').map(({ target }) => target))
  const early = new Set<string>()
  const late = new Set<string>()
  /** `way` lists a folder's ancestors and then the folder. Says whether it leads through a place that is vacated. */
  function addIfLate(way: readonly string[]): boolean {
    const start = way.findIndex((path) => vacated.has(path))
    if (start >= 0) for (const path of way.slice(start)) late.add(path)
    return start >= 0
  }
  for (const target of files)
    if (!addIfLate(ancestorsOf(target))) for (const path of approachTo(target).missingFolders) early.add(path)
  for (const { path } of all ? remembered : []) {
    const way = [...ancestorsOf(path), path]
    if (way.some((each) => files.has(each)) || addIfLate(way)) continue
    const approach = approachTo(path)
    if (!approach.obstacle && !entryAt(path)) for (const folder of [...approach.missingFolders, path]) early.add(folder)
  }
  const modes = new Map(remembered.map(({ path, mode }) => [path, mode]))
  // A folder that is removed and made again in another case keeps its mode.
  const oldModes = new Map(presentFolders(foldersInTheWay(steps)).map(({ path, mode }) => [folded(path), mode]))
  const withModes = (paths: Iterable<string>): Folder[] =>
    [...paths].map((path) => ({ path, mode: modes.get(path) ?? oldModes.get(folded(path)) ?? null }))
  return { foldersToMake: withModes([...early, ...late]), lateFolders: withModes(late) }
}

const distinct = (folders: readonly Folder[]): Folder[] => [
  ...new Map(folders.map((each) => [each.path, each])).values(),
]

/** The folders that stand in the way of files. */
export function foldersInTheWay(steps: readonly Step[]): Folder[] {
  const clearings = new Set(steps.flatMap(({ clearing }) => clearing ?? []))
  return [...clearings].flatMap(({ folders }) => folders.map((path) => ({ path, mode: null })))
}

function presentFolders(folders: readonly Folder[]): Folder[] {
  return folders.flatMap(({ path }) => {
    const stats = directEntryAt(path)
    return stats?.isDirectory() ? { path, mode: stats.mode & 0o7777 } : []
  })
}

function changeOf({ path, target, origin, before, after }: Step): Change {
  // The journal's format has two origins, and git recorded the bytes of a committed file.
  return { path, target, origin: origin === 'committed' ? 'recorded' : origin, before, after }
}

function finishing(record: RestoreRecord, steps: Step[], whole: boolean): Intent {
  const folders = missingFolders(steps, record.madeFolders, whole)
  const madeFolders = distinct([...record.madeFolders, ...folders.foldersToMake])
  const removedFolders = distinct([...presentFolders(foldersInTheWay(steps)), ...record.removedFolders])
  const undoes = record.undoes && { id: record.undoes.id, whole: record.undoes.whole && whole }
  return { record: { ...record, madeFolders, removedFolders, undoes }, steps, ...folders }
}

export function intentOf(job: Job, chosen: readonly Step[]): Intent {
  const { title, root, basis } = job
  const steps = chosen.filter(isChange)
  const whole = !leavesOut(job, chosen)
  if (basis?.purpose === 'finish') return finishing(basis.record, steps, whole)
  const folders = missingFolders(steps, basis?.record.removedFolders ?? [], whole)
  const record: RestoreRecord = {
    version: FORMAT_VERSION,
    title,
    time: Date.now(),
    root,
    token: randomBytes(8).toString('hex'),
    undoes: basis && { id: basis.id, whole },
    changes: steps.map(changeOf),
    madeFolders: folders.foldersToMake,
    removedFolders: presentFolders(distinct([...(basis?.record.madeFolders ?? []), ...foldersInTheWay(steps)])),
  }
  return { record, steps, ...folders }
}
