import { setImmediate } from 'node:timers/promises'
import { Refusal } from '../../../shared/errors.ts'
import type { PastRestore } from '../../../shared/restore.ts'
import { sameState } from '../disk/observe.ts'
import type { Change } from '../journal/format.ts'
import type { Journal } from '../journal/journal.ts'
import type { Objects } from '../journal/objects.ts'
import { clearWays, markContested } from './clearing.ts'
import { checkChange, examining, isChange, type Job, newStep, type Step, stateNow } from './step.ts'

/** For each change, a step from whatever is on disk now to that side of it. */
async function stepsTo(side: 'before' | 'after', changes: readonly Change[], objects: Objects): Promise<Step[]> {
  const steps = changes.map(({ path, target, origin, [side]: after }) => {
    const wanted = async (): Promise<Buffer | null> => (after.kind === 'missing' ? null : objects.read(after.hash))
    return newStep({ path, target, origin: side === 'before' ? 'recorded' : origin, after, selected: true, wanted })
  })
  markContested(steps)
  for (const step of steps) {
    await examining(step, () => {
      step.before = stateNow(step)
      if (isChange(step) && step.after.kind !== 'missing') objects.verify(step.after.hash)
      checkChange(step)
    })
    await setImmediate()
  }
  return steps
}

/** The disk holds neither what the restore found nor what it wrote. */
function editedSince(change: Change, step: Step): boolean {
  return !step.refusal && !sameState(step.before, change.before) && !sameState(step.before, change.after)
}

export async function planUndo(journal: Journal, { id, state }: PastRestore): Promise<Job> {
  const record = journal.read(id)
  const steps = await stepsTo('before', record.changes, journal.objects)
  for (const [index, step] of steps.entries()) {
    if (editedSince(record.changes[index] as Change, step)) {
      step.warnings.push('The file has changed since that restore. Redo brings the change back.')
      // An unfinished restore may never have reached this file.
      step.selected = state !== 'unfinished'
    }
  }
  clearWays(steps)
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
  const steps = await stepsTo('after', record.changes, journal.objects)
  for (const [index, step] of steps.entries()) {
    if (editedSince(record.changes[index] as Change, step)) {
      // The record has no copy of this content.
      step.refusal = 'The file has changed since the restore stopped, so it is left as it is.'
      step.selected = false
    }
  }
  clearWays(steps)
  return {
    title: record.title,
    root: record.root,
    steps,
    warnings: [],
    basis: { purpose: 'finish', id, state, record },
  }
}
