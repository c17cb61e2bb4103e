// Backtrail's own store of recordings and kept histories. It is user data; docs/internals/formats.md has its format.
import { join } from 'node:path'
import { Refusal } from '../../shared/errors.ts'
import { firstBytes, lstatOf, toText } from '../io/files.ts'
import { isLocked, withLock } from '../storage/sqlite/lock.ts'
import { writeAtomically } from './disk.ts'
import { Objects } from './objects.ts'
import { Writer } from './writer.ts'

export const FORMAT = 'backtrail vault 1'
const PATIENCE_MS = 60_000
const COLLECTOR_PATIENCE_MS = 600_000
const BUSY = 'Another Backtrail process is using the storage. Try again.'

export class Vault {
  readonly folder: string
  readonly objects: Objects

  /** `home` is Backtrail's own folder. Nothing is written until something is stored. */
  constructor(home: string) {
    this.folder = join(home, 'vault')
    this.objects = new Objects(this.folder)
  }

  get formatFile(): string {
    return join(this.folder, 'format')
  }

  /** Holds what an unfinished `forget` has yet to erase. */
  get erasuresFolder(): string {
    return join(this.folder, 'erasures')
  }

  get hasErasures(): boolean {
    return lstatOf(this.erasuresFolder) !== null
  }

  get exists(): boolean {
    return lstatOf(this.formatFile) !== null
  }

  get isReadable(): boolean {
    return toText(firstBytes(this.formatFile, 2 * FORMAT.length)).trim() === FORMAT
  }

  /** Throws a `Refusal` for a vault that this release must not read or change. */
  requireKnownFormat(): void {
    if (this.exists && !this.isReadable)
      throw new Refusal(
        `${this.formatFile} is damaged, or was written by a newer version of Backtrail. It should say “${FORMAT}”.`,
      )
  }

  create(): void {
    this.requireKnownFormat()
    if (!this.exists) writeAtomically(this.formatFile, `${FORMAT}\n`)
  }

  /**
   * Runs `act` under the shared lock. Garbage collection waits only until `act` ends, so `act` must also write the log
   * entry that refers to its objects.
   */
  withSharedLock<T>(act: (writer: Writer) => T | Promise<T>, patienceMs = PATIENCE_MS): Promise<T> {
    return this.#locked('shared', patienceMs, act)
  }

  /** Runs `act` under the exclusive lock. All writers wait meanwhile, so keep it short. */
  withExclusiveLock<T>(act: (writer: Writer) => T | Promise<T>): Promise<T> {
    return this.#locked('exclusive', PATIENCE_MS, act)
  }

  /**
   * Runs `act` while no other process collects garbage or forgets a history. Writers do not wait for this lock. Take it
   * before the others.
   */
  withCollectorLock<T>(act: () => Promise<T>, patienceMs = COLLECTOR_PATIENCE_MS): Promise<T> {
    this.create()
    return withLock(this.#collectorLock, { kind: 'exclusive', patienceMs, whenBusy: BUSY }, act)
  }

  get isBeingCollected(): boolean {
    return isLocked(this.#collectorLock)
  }

  get #collectorLock(): string {
    return join(this.folder, 'collector.lock')
  }

  async #locked<T>(
    kind: 'shared' | 'exclusive',
    patienceMs: number,
    act: (writer: Writer) => T | Promise<T>,
  ): Promise<T> {
    this.create()
    const writer = new Writer(this.folder, this.objects)
    return withLock(join(this.folder, 'lock'), { kind, patienceMs, whenBusy: BUSY }, () => act(writer))
  }
}
