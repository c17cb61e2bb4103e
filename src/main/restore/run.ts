// One restore, from the first copy to the last sync. The order of these steps is what keeps the promises.
import { setImmediate } from 'node:timers/promises'
import { Refusal } from '../../shared/errors.ts'
import { attempt, explain } from './disk/errors.ts'
import { type Chunks, checked, removeFile } from './disk/io.ts'
import { assertReplaceable, patiently } from './disk/locked.ts'
import { chunksAt } from './disk/observe.ts'
import { assertClearable, assertUnchanged, changedSincePreview, Writer } from './disk/writer.ts'
import type { Journal } from './journal/journal.ts'
import { foldersInTheWay, type Intent } from './plan/intent.ts'
import type { Job, Step } from './plan/step.ts'

export type OnProgress = (done: number, total: number) => void

export interface Following {
  onProgress?: OnProgress
  /** Heeded until the first file is swapped. From then on the restore runs to its end. */
  signal?: AbortSignal
}

/** Each file is journalled, staged, checked again and swapped. */
const PASSES = 4

export class Run {
  readonly #journal: Journal
  readonly #id: string
  readonly #intent: Intent
  readonly #purpose: 'restore' | 'undo' | 'finish'
  readonly #following: Following
  readonly #writer: Writer
  readonly #addedObjects: string[] = []
  #visits = 0
  #swapped = 0
  #hasChangedFolders = false

  constructor(journal: Journal, id: string, { basis }: Job, intent: Intent, following: Following) {
    this.#journal = journal
    this.#id = id
    this.#intent = intent
    this.#purpose = basis?.purpose ?? 'restore'
    this.#following = following
    this.#writer = new Writer(intent.record)
  }

  async carryOut(): Promise<void> {
    const { record, steps, foldersToMake, lateFolders } = this.#intent
    const late = new Set(lateFolders.map(({ path }) => path))
    const waiting = steps.filter(({ clearing }) => clearing)
    const writer = this.#writer
    try {
      await this.#pass((step) => this.#keepContent(step))
      this.#journal.save(this.#id, record)
      // Everything is staged before anything is swapped, so a full disk stops the restore with no file changed.
      writer.makeFolders(foldersToMake.filter(({ path }) => !late.has(path)))
      await this.#pass((step) => writer.stage(step, this.#journal.objects))
      await this.#pass(async (step) => {
        await patiently(step.target, () => assertReplaceable(step))
        assertUnchanged(step)
      })
      for (const step of new Map(waiting.map((each) => [each.clearing, each])).values()) assertClearable(step)
      await this.#swap(steps.filter(({ clearing }) => !clearing))
      // The deletions are done, so the files that they were in the way of can follow.
      this.#hasChangedFolders = true
      writer.removeFolders(foldersInTheWay(waiting))
      writer.makeFolders(lateFolders)
      await this.#swap(waiting)
      writer.removeFolders(record.removedFolders)
      writer.sync()
      this.#journal.markDone(this.#id)
    } catch (error) {
      throw new Refusal(`${explain(error)} ${this.#giveUp()}`, { cause: error })
    }
  }

  #swap(steps: readonly Step[]): Promise<void> {
    return this.#pass(async (step) => {
      await patiently(step.target, () => this.#writer.swap(step))
      this.#swapped++
    }, steps)
  }

  async #pass(visit: (step: Step) => void | Promise<void>, steps: readonly Step[] = this.#intent.steps): Promise<void> {
    for (const step of steps) {
      if (this.#swapped === 0 && !this.#hasChangedFolders && this.#following.signal?.aborted)
        throw new Refusal('The restore was cancelled.')
      await visit(step)
      if (++this.#visits % PASSES === 0) this.#following.onProgress?.(this.#visits / PASSES, this.#intent.steps.length)
      await setImmediate()
    }
  }

  /** Both sides are kept: the old content to undo, the new to finish without the store. */
  async #keepContent(step: Step): Promise<void> {
    const { path, target, before, after } = step
    assertUnchanged(step)
    if (before.kind !== 'missing') this.#keep(before.hash, chunksAt(target, before.kind), changedSincePreview(target))
    // An undo or a finish takes its content from the journal, and staging checks it.
    if (after.kind === 'missing' || this.#purpose !== 'restore') return
    const bytes = await step.wanted().catch((error: unknown) => {
      throw new Refusal(`${path}: ${explain(error)}`, { cause: error })
    })
    this.#keep(after.hash, bytes ? [bytes] : [], `The history's copy of ${path} has changed since the preview.`)
  }

  #keep(hash: string, chunks: Chunks, complaint: string): void {
    const { objects } = this.#journal
    if (!objects.has(hash)) this.#addedObjects.push(hash)
    objects.keep(hash, checked(chunks, hash, complaint))
  }

  /** Tidies up, and says where that leaves the user. */
  #giveUp(): string {
    const withdrawn = attempt(() => this.#writer.withdraw())
    const untouched = withdrawn && this.#swapped === 0 && !this.#hasChangedFolders
    if (untouched && this.#purpose !== 'finish' && attempt(() => this.#forget())) return 'Nothing was changed.'
    const progress = `${this.#swapped} of ${this.#intent.steps.length} files`
    return `Restore ${this.#id} stopped after ${progress}. Undo it to roll back, or finish it.`
  }

  #forget(): void {
    this.#journal.remove(this.#id)
    for (const hash of this.#addedObjects) removeFile(this.#journal.objects.pathOf(hash))
  }
}
