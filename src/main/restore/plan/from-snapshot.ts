import { dirname, resolve } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { Refusal } from '../../../shared/errors.ts'
import type { ConflictChoice } from '../../../shared/restore.ts'
import { type Resolved, resolving } from '../../files/conflict.ts'
import type { Objection, SnapshotFile } from '../../files/snapshot.ts'
import { isWithin, sha256, toText } from '../../io/files.ts'
import { LIMITS } from '../../io/limits.ts'
import { approachTo, bytesAt, entryAt, MISSING, refuseLink, sameContent } from '../disk/observe.ts'
import { isDisplaced } from '../disk/obstacles.ts'
import type { FileState } from '../journal/format.ts'
import { clearWays, markContested } from './clearing.ts'
import { refuseCollisions } from './collisions.ts'
import { restoredFile } from './modes.ts'
import { folded, ignoresCase } from './names.ts'
import { type Destination, destinationFor, place, realPathOf } from './placement.ts'
import { checkChange, examining, isChange, type Job, newStep, type Step, stateNow } from './step.ts'
import { asItWas, type OnDisk, type Wanted } from './wanted.ts'

export interface RestoreRequest {
  title: string
  files: (SnapshotFile | Wanted)[]
  root: string
  inPlace: boolean
  /** Paths that the user named: ticked even if they are harness files or lie outside the project. */
  picked: ReadonlySet<string>
  /** A choice's path is that of one of `files`. */
  choices?: readonly ConflictChoice[]
  /** Nothing is written within these. */
  stores: string[]
  /** Whether the history holds these bytes, which the restore is about to replace or delete. A merge loses none. */
  inHistory?(path: string, bytes: Buffer): Promise<boolean>
  /** Why the file with these bytes must not be replaced, or null. */
  refuseTarget?(current: Buffer): Objection | null
}

/** Stands for content that has not been read, so that a refused file still shows what was meant for it. */
const UNREAD: FileState = { kind: 'symlink', hash: '' }

function stepFor(file: Wanted, destination: Destination, picked: ReadonlySet<string>, wanted: Step['wanted']): Step {
  const { path, origin, harness, kind, needs } = file
  const { target, outside, refusal } = place(path, destination)
  const selected = picked.has(path) || !(harness || outside)
  const step = newStep({ path, target, origin, selected, wanted, needs, after: kind === 'absent' ? MISSING : UNREAD })
  if (outside) step.warnings.push('The file is outside the project.')
  return { ...step, refusal }
}

function refuseStores(target: string, stores: readonly string[], caseless: boolean): void {
  const store = stores.find((path) => (caseless ? isWithin(folded(path), folded(target)) : isWithin(path, target)))
  if (store) throw new Refusal(`The file is inside ${store}, which contains histories or Backtrail’s undo data.`)
}

function linkTo(bytes: Buffer, step: Step, root: string): FileState {
  if (bytes.length === 0 || bytes.includes(0)) throw new Refusal('The file is a symbolic link to an invalid path.')
  const pointee = resolve(dirname(step.target), toText(bytes))
  if (!isWithin(root, pointee)) step.warnings.push(`The file is a symbolic link to ${pointee}, outside the folder.`)
  return { kind: 'symlink', hash: sha256(bytes) }
}

function heed(step: Step, { warnings, isOptional }: Wanted, picked: ReadonlySet<string>): void {
  const isThere = step.before.kind !== 'missing'
  const now = (): Buffer | null => (isThere ? loadable(step.target) : null)
  step.warnings.push(...(typeof warnings === 'function' ? warnings(now()) : warnings))
  const isLeft = typeof isOptional === 'function' ? isOptional(now()) : isOptional
  if ((isLeft === 'over-a-file' ? isThere : isLeft) && !picked.has(step.path)) step.selected = false
}

/** No history yields a file past the limit, so such a one is not loaded. */
function loadable(target: string): Buffer | null {
  return (entryAt(target)?.size ?? 0) > LIMITS.fileBytes ? null : bytesAt(target)
}

/** Looks at the content that the step would take away. */
async function weighLoss(step: Step, request: RestoreRequest): Promise<void> {
  if (step.before.kind === 'missing' || sameContent(step.before, step.after)) return
  const bytes = loadable(step.target)
  if (step.before.kind === 'file' && request.refuseTarget) {
    if (!bytes) throw new Refusal('The file on disk is too large to check.')
    const objection = request.refuseTarget(bytes)
    if (objection?.isCertain) throw new Refusal(objection.reason)
    if (objection && request.picked.has(step.path)) step.warnings.push(objection.reason)
    else if (objection)
      step.blocked = `${objection.reason} To replace the file anyway, select it or add its path to the command.`
  }
  if (request.inHistory && !(bytes && (await request.inHistory(step.path, bytes))))
    step.warnings.push('The content on disk is found nowhere in the history. Undo brings it back.')
}

/** A move whose destination is refused, as for a conflict, must not offer to delete the file alone. */
function refuseHalfMoves(steps: readonly Step[]): void {
  const refused = new Set(steps.flatMap(({ path, refusal, blocked }) => (refusal && !blocked ? path : [])))
  for (const step of steps) {
    if (step.needs !== undefined && refused.has(step.needs) && isChange(step))
      step.refusal ??= `The file would be moved back to ${step.needs}, which cannot be written.`
  }
}

/** Reads every source and every target, one at a time, and writes nothing. */
export async function planSnapshot(request: RestoreRequest, journalFolder: string): Promise<Job> {
  const destination = destinationFor(request.root, request.inPlace)
  const stores = [...request.stores, journalFolder].map((path) => realPathOf(resolve(path)))
  const umask = process.umask()
  const caseByFolder = new Map<string, boolean>()
  const onCaselessDisk = new Set<Step>()

  function targetOf(path: string): string {
    const { target, refusal } = place(path, destination)
    if (refusal) throw new Refusal(refusal)
    refuseStores(target, stores, ignoresCase(target, caseByFolder))
    return target
  }
  const byTarget = new Map<string, Step>()
  const disk: OnDisk = (path) => {
    const target = targetOf(path)
    if (isDisplaced(byTarget.get(target) ?? { target })) return null
    refuseLink(approachTo(target))
    return bytesAt(target)
  }

  function contentOf(file: Wanted): Promise<Resolved<Buffer | null>> {
    const choices = request.choices?.filter(({ path }) => path === undefined || path === file.path) ?? []
    return resolving(choices, (resolver) => file.onto(disk, resolver))
  }

  const modeFor = ({ mode, modeOf }: Wanted): number | null =>
    modeOf === undefined ? mode : (entryAt(targetOf(modeOf))?.mode ?? mode)

  async function examine(step: Step, file: Wanted): Promise<void> {
    if (ignoresCase(step.target, caseByFolder)) onCaselessDisk.add(step)
    refuseStores(step.target, stores, onCaselessDisk.has(step))
    const before = stateNow(step)
    step.before = before
    const { value: bytes, conflicts, refusal } = await contentOf(file)
    if (conflicts.length > 0) {
      step.conflicts = conflicts
      heed(step, file, request.picked)
    }
    if (refusal) throw new Refusal(refusal)
    if (before.kind === 'symlink' && conflicts.some(({ resolution }) => resolution === 'markers'))
      throw new Refusal('The file is now a symbolic link, which cannot contain conflict markers.')
    if (!bytes) step.after = MISSING
    // A file that is kept as it is keeps its kind and its mode too.
    else if (step.conflicts && before.kind !== 'missing' && before.hash === sha256(bytes)) step.after = before
    else if (file.kind === 'symlink') step.after = linkTo(bytes, step, destination.root)
    else step.after = restoredFile(sha256(bytes), modeFor(file), before, umask)
    if (isChange(step) && !step.conflicts) heed(step, file, request.picked)
    // A revert's warnings say what stays in the file, which matters most where nothing is taken out of it.
    else if (!step.conflicts && typeof file.warnings !== 'function') step.warnings.push(...file.warnings)
    if (file.modeWarning) step.warnings.push(file.modeWarning)
    await weighLoss(step, request)
    checkChange(step)
  }

  const steps: Step[] = []
  const placed = new Map<Step, Wanted>()
  for (const given of request.files) {
    const file = 'onto' in given ? given : asItWas(given, request.inPlace)
    const step = stepFor(file, destination, request.picked, async () => (await contentOf(file)).value)
    steps.push(step)
    if (step.refusal) continue
    placed.set(step, file)
    byTarget.set(step.target, step)
  }
  markContested([...placed.keys()])
  for (const [step, file] of placed) {
    await examining(step, () => examine(step, file))
    // A file that is written only on request must not stop the others.
    if (step.refusal && step.selected && file.isOptional === true) heed(step, file, request.picked)
    await setImmediate()
  }
  refuseHalfMoves(steps)
  refuseCollisions([...placed.keys()], onCaselessDisk)
  clearWays([...placed.keys()])
  return { title: request.title, root: destination.root, steps, warnings: [], basis: null }
}
