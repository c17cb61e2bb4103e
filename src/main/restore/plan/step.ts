import fs from 'node:fs'
import { Refusal } from '../../../shared/errors.ts'
import type { Origin } from '../../../shared/model.ts'
import type { Conflict, PastRestore, PlannedFile, RestoreAction, RestorePlan } from '../../../shared/restore.ts'
import { Blocked, explain, tolerating } from '../disk/errors.ts'
import { approachTo, entryAt, MISSING, observe, sameContent, sameState } from '../disk/observe.ts'
import { isDisplaced, type Location } from '../disk/obstacles.ts'
import type { Change, FileState, RestoreRecord } from '../journal/format.ts'

/** What must be removed before a file can be created. */
export interface Clearing {
  /** The file's target, or the outermost folder of it that is made once the way is clear. */
  at: string
  deletions: Step[]
  folders: string[]
}

/** One file of a plan. It holds hashes and never bytes, so a plan of any size fits in memory. */
export interface Step extends Omit<Change, 'origin'>, Location {
  origin: Origin
  selected: boolean
  refusal: string | null
  /** Why the plan goes on without this file. Unless it is also refused, the user can still tick it. */
  blocked?: string
  clearing?: Clearing
  warnings: string[]
  conflicts?: Conflict[]
  /** The path of a file that takes this one's content, and so must be written with it. */
  needs?: string
  /** The bytes of `after`, read afresh; null for a deletion. */
  wanted(): Promise<Buffer | null>
}

/** The past restore that a plan takes back or completes. */
export interface Basis {
  purpose: 'undo' | 'finish'
  id: string
  state: PastRestore['state']
  record: RestoreRecord
}

export interface Job extends Omit<RestorePlan, 'files' | 'unknown' | 'blindSpots'> {
  steps: Step[]
  basis: Basis | null
}

export function isChange({ before, after }: Pick<Change, 'before' | 'after'>): boolean {
  return !sameState(before, after)
}

function actionOf(step: Step): RestoreAction {
  if (!isChange(step) && !step.refusal) return 'unchanged'
  if (step.after.kind === 'missing') return 'delete'
  return step.before.kind === 'missing' ? 'create' : 'replace'
}

export function planOf({ title, root, steps, warnings }: Job): RestorePlan {
  const files = steps.map((step): PlannedFile => {
    const { path, target, origin, selected, refusal, conflicts } = step
    const blocked = selected ? step.blocked : undefined
    return {
      path,
      target,
      action: actionOf(step),
      origin,
      selected: selected && blocked === undefined,
      refusal,
      blocked,
      warnings: step.warnings,
      conflicts,
    }
  })
  return { title, root, files, unknown: [], blindSpots: [], warnings }
}

/** A step whose target has not been looked at yet. */
export function newStep(fields: Omit<Step, 'before' | 'refusal' | 'warnings'>): Step {
  return { ...fields, before: MISSING, refusal: null, warnings: [] }
}

/** What is at the step's target now. An obstacle counts as no file, since `clearWays` deals with it. */
export function stateNow(step: Step): FileState {
  return isDisplaced(step) ? MISSING : observe(step.target, 'missing')
}

/** Refuses this file alone. No choice for its conflicts would help, so they are dropped. */
export function block(step: Step, reason: string): void {
  step.blocked ??= reason
  if (step.conflicts || !step.refusal) step.refusal = step.blocked
  step.conflicts = undefined
}

/** Whatever goes wrong in `examine` costs that file alone. */
export async function examining(step: Step, examine: () => void | Promise<void>): Promise<void> {
  try {
    await examine()
  } catch (error) {
    if (error instanceof Blocked) block(step, error.message)
    else step.refusal ??= explain(error)
  }
}

function assertWritable(target: string): void {
  const { folder } = approachTo(target)
  const writable = tolerating(['EACCES', 'EPERM', 'EROFS'], () => {
    fs.accessSync(folder, fs.constants.W_OK)
    return true
  })
  if (!writable) throw new Refusal(`The folder ${folder} is read-only.`)
}

function octal(state: FileState): string {
  return state.kind === 'file' ? state.mode.toString(8) : ''
}

function cautions({ target, before, after }: Step): string[] {
  const applying: [boolean, string][] = [
    [sameContent(before, after), `Only the file’s permissions change, from ${octal(before)} to ${octal(after)}.`],
    [before.kind === 'file' && (before.mode & 0o200) === 0, 'The file on disk is read-only.'],
    [
      before.kind === 'file' && (entryAt(target)?.nlink ?? 1) > 1,
      'The file on disk has other hard links, which keep the present content.',
    ],
    [
      before.kind === 'symlink' && after.kind !== 'symlink',
      'The symbolic link on disk is removed; what it points to is left alone.',
    ],
  ]
  return applying.filter(([applies]) => applies).map(([, text]) => text)
}

/** The checks that every kind of restore makes once `before` and `after` are known. */
export function checkChange(step: Step): void {
  if (!isChange(step)) return
  assertWritable(step.target)
  step.warnings.push(...cautions(step))
}
