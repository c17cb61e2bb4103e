import { setImmediate } from 'node:timers/promises'
import { Refusal } from '../../../shared/errors.ts'
import type { PastRestore } from '../../../shared/restore.ts'
import { observe, sameState } from '../disk/observe.ts'
import type { Change, FileState } from '../journal/format.ts'
import type { Journal } from '../journal/journal.ts'
import type { Objects } from '../journal/objects.ts'
import { checkChange, examining, isChange, type Job, newStep, type Step } from './step.ts'

/** A step from whatever is on disk now to `after`. */
async function stepTo(after: FileState, { path, target, origin }: Change, objects: Objects): Promise<Step> {
  const wanted = async (): Promise<Buffer | null> => (after.kind === 'missing' ? null : objects.read(after.hash))
  const step = newStep({ path, target, origin, after, selected: true, wanted })
  await examining(step, () => {
    step.before = observe(target, after.kind)
    if (isChange(step) && after.kind !== 'missing') objects.verify(after.hash)
    checkChange(step)
  })
  await setImmediate()
  return step
}

/** The disk holds neither what the restore found nor what it wrote. */
function editedSince(change: Change, step: Step): boolean {
  return !step.refusal && !sameState(step.before, change.before) && !sameState(step.before, change.after)
}

export async function planUndo(journal: Journal, { id, state }: PastRestore): Promise<Job> {
  const record = journal.read(id)
  const steps: Step[] = []
  for (const change of record.changes) {
    const step = await stepTo(change.before, { ...change, origin: 'recorded' }, journal.objects)
    if (editedSince(change, step)) {
      step.warnings.push('It has changed since that restore. Undoing this undo brings the change back.')
      // An unfinished restore may never have reached this file.
      step.selected = state !== 'unfinished'
    }
    steps.push(step)
  }
  const title = record.undoes ? record.title.replace(/^(Undo|Redo)/, flip) : `Undo: ${record.title}`
  const warnings = state === 'undone' ? [`Restore ${id} has already been undone.`] : []
  return { title, root: record.root, steps, warnings, basis: { purpose: 'undo', id, state, record } }
}

function flip(verb: string): string {
  return verb === 'Undo' ? 'Redo' : 'Undo'
}

/** Finishing goes on under the same record, so that one undo takes back both halves. */
export async function planFinish(journal: Journal, { id, state }: PastRestore): Promise<Job> {
  if (state !== 'unfinished') throw new Refusal(`Restore ${id} is ${state}: there is nothing to finish.`)
  const record = journal.read(id)
  const steps: Step[] = []
  for (const change of record.changes) {
    const step = await stepTo(change.after, change, journal.objects)
    if (editedSince(change, step)) {
      // The record has no copy of this content.
      step.refusal = 'It has changed since the restore stopped, so it is left as it is.'
      step.selected = false
    }
    steps.push(step)
  }
  return {
    title: record.title,
    root: record.root,
    steps,
    warnings: [],
    basis: { purpose: 'finish', id, state, record },
  }
}
