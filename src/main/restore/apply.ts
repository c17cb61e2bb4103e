import { Refusal } from '../../shared/errors.ts'
import type { RestoreResult } from '../../shared/restore.ts'
import { attempt } from './disk/errors.ts'
import { assertUnchanged, Writer } from './disk/writer.ts'
import type { Journal } from './journal/journal.ts'
import { findPast, type PastEntry, pastOf } from './journal/past.ts'
import { chosenSteps, type Intent, intentOf, leavesOut, notDoneOf } from './plan/intent.ts'
import { type Basis, isChange, type Job } from './plan/step.ts'
import { type Following, Run } from './run.ts'

/** The preview was made without the lock, so another process may have dealt with that restore since. */
function assertStillApplies(journal: Journal, past: readonly PastEntry[], { id, state, record }: Basis): void {
  if (!journal.has(id) || findPast(past, id).state !== state || journal.read(id).token !== record.token)
    throw new Refusal(`Restore ${id} has been finished, undone or pruned since the preview.`)
}

/** Clears away what restores that died had staged. */
function sweep(journal: Journal, past: readonly PastEntry[], basis: Basis | null): void {
  for (const { restore } of past) {
    if (restore.state !== 'unfinished') continue
    const clear = (): void => new Writer(journal.read(restore.id)).removeTemporaries()
    // Trouble in another restore's folder is no reason to stop this one.
    if (restore.id === basis?.id) clear()
    else attempt(clear)
  }
}

function changesAnything({ steps, foldersToMake, record }: Intent): boolean {
  return steps.length + foldersToMake.length + record.removedFolders.length > 0
}

export async function apply(
  journal: Journal,
  job: Job,
  paths: readonly string[],
  following: Following,
): Promise<RestoreResult> {
  const { basis } = job
  const chosen = chosenSteps(job, paths)
  const notDone = notDoneOf(job, chosen)
  const alreadyRight = chosen.filter((step) => !isChange(step))
  // An undo or a finish with no file left to change still has to tidy up and settle its restore.
  const settles = basis !== null && (basis.purpose === 'finish' || !leavesOut(job, chosen))
  if (!settles && alreadyRight.length === chosen.length) {
    alreadyRight.forEach(assertUnchanged)
    return { id: null, changed: [], notDone }
  }
  return journal.exclusively(async () => {
    const past = pastOf(journal)
    if (basis) assertStillApplies(journal, past, basis)
    alreadyRight.forEach(assertUnchanged)
    sweep(journal, past, basis)
    const intent = intentOf(job, chosen)
    const id = basis?.purpose === 'finish' ? basis.id : journal.nextId()
    if (changesAnything(intent) || basis?.state !== 'undone')
      await journal.running(id, () => new Run(journal, id, job, intent, following).carryOut())
    return { id: changesAnything(intent) ? id : null, changed: intent.steps.map(({ target }) => target), notDone }
  })
}
