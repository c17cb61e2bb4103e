// Plan, preview, apply, undo. docs/reference/restore.md states the promises.

import { resolve } from 'node:path'
import { Refusal } from '../../shared/errors.ts'
import { DAY_MS } from '../../shared/format.ts'
import type { PastRestore, RestorePlan, RestoreResult } from '../../shared/restore.ts'
import { apply } from './apply.ts'
import { refusing } from './disk/errors.ts'
import { bytesAt } from './disk/observe.ts'
import { Journal } from './journal/journal.ts'
import { findPast, journalWarnings, type PastEntry, pastOf } from './journal/past.ts'
import { type Pruned, prune } from './journal/prune.ts'
import { planFinish, planUndo } from './plan/from-journal.ts'
import { planSnapshot, type RestoreRequest } from './plan/from-snapshot.ts'
import { type Job, planOf, type Step } from './plan/step.ts'
import type { OnProgress } from './run.ts'

export { whyFolderIsNeeded } from './plan/placement.ts'
export { asItWas, type OnDisk, type Wanted } from './plan/wanted.ts'
export { saveFile, type WriteText } from './save.ts'
export type { RestoreRequest }

export interface Contents {
  disk: Buffer | null
  wanted: Buffer | null
}

export interface PreparedRestore {
  plan: RestorePlan
  /** Both sides of a file's diff; null is "no file". Throws the file's refusal if it has one. */
  contents(path: string): Promise<Contents>
  /** Call it for an undo or a finish even when every file is unchanged: that settles an unfinished restore. */
  apply(paths: readonly string[], onProgress?: OnProgress, signal?: AbortSignal): Promise<RestoreResult>
}

async function contentsOf(steps: ReadonlyMap<string, Step>, path: string): Promise<Contents> {
  const step = steps.get(path)
  if (!step) throw new Refusal(`${path} is not in the plan.`)
  // A refused path may point anywhere, so it is not even read.
  if (step.refusal) throw new Refusal(step.refusal)
  return { disk: step.before.kind === 'missing' ? null : bytesAt(step.target), wanted: await step.wanted() }
}

/** Only `apply` and `prune` write anything. */
export class Restorer {
  readonly #journal: Journal

  /** `home` is Backtrail's own folder. */
  constructor(home: string) {
    this.#journal = new Journal(resolve(home))
  }

  prepare(request: RestoreRequest): Promise<PreparedRestore> {
    return this.#prepared(() => planSnapshot(request, this.#journal.folder))
  }

  /** By default the last restore, finished or not. An undo is itself a restore. */
  prepareUndo(id?: string): Promise<PreparedRestore> {
    return this.#prepared((past) => planUndo(this.#journal, this.#find(past, id)))
  }

  prepareFinish(id: string): Promise<PreparedRestore> {
    return this.#prepared((past) => planFinish(this.#journal, this.#find(past, id)))
  }

  /** Newest first. One that a live process is applying is left out until it ends. */
  list(): Promise<PastRestore[]> {
    return refusing(() => pastOf(this.#journal).map(({ restore }) => restore))
  }

  async prune({ olderThanDays }: { olderThanDays: number }): Promise<Pruned> {
    if (!(olderThanDays >= 0)) throw new Refusal('The number of days must be 0 or more.')
    const journal = this.#journal
    return refusing(() => journal.exclusively(async () => prune(journal, Date.now() - olderThanDays * DAY_MS)))
  }

  #find(past: readonly PastEntry[], id: string | undefined): PastRestore {
    const ids = this.#journal.ids()
    const meant = id ?? ids.at(-1)
    if (meant && ids.includes(meant) && !past.some(({ restore }) => restore.id === meant))
      throw new Refusal(`Restore ${meant} is still running.`)
    return findPast(past, meant)
  }

  #prepared(planJob: (past: readonly PastEntry[]) => Promise<Job>): Promise<PreparedRestore> {
    return refusing(async (): Promise<PreparedRestore> => {
      const past = pastOf(this.#journal)
      const job = await planJob(past)
      const byPath = new Map(job.steps.map((step) => [step.path, step]))
      return {
        plan: planOf({ ...job, warnings: [...job.warnings, ...journalWarnings(past, job.basis?.id)] }),
        contents: (path) => refusing(() => contentsOf(byPath, path)),
        apply: (paths, onProgress, signal) => refusing(() => apply(this.#journal, job, paths, { onProgress, signal })),
      }
    })
  }
}
