// Records a snapshot of a project, or the reason why none could be taken.
import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { messageOf, Refusal } from '../../shared/errors.ts'
import { isWithin, lstatOf, readBytes, toText } from '../io/files.ts'
import type { Host } from '../io/host.ts'
import { withLock } from '../storage/sqlite/lock.ts'
import { makeFolder, requireRoom, writeAtomically } from '../vault/disk.ts'
import { Vault } from '../vault/vault.ts'
import type { Writer } from '../vault/writer.ts'
import { append, projectName, type RecordingEntry, RUN } from './recordings.ts'
import { type SnapshotResult, scan } from './scan/scan.ts'
import { OutOfTime, TooLarge } from './scan/survey.ts'
import { RunningCalls } from './targets/running-calls.ts'
import { saveTargets } from './targets/save.ts'
import { TARGET_LIMITS, type Target } from './targets/target.ts'
import { TOOLS } from './tools/index.ts'

/** Detecting that a project is too large takes seconds, so such a project is not scanned again for this long. */
const DECLINED_FOR_MS = 600_000
/** The time that is left for storing the targets that were read. */
const WRITING_MS = 500
const UNFINISHED =
  'The snapshot took longer than a hook may run. Backtrail continues to read a large project in the background.'

export const scansFolder = ({ folder }: Vault): string => join(folder, 'scans')

export function realFolder(path: string): string {
  try {
    return fs.realpathSync.native(path)
  } catch {
    return path
  }
}

/** Electron presents an `.asar` file as a folder. The packaged app needs that for its own code, but not during a scan. */
function withoutAsar<T>(act: () => T): T {
  const { noAsar } = process
  process.noAsar = true
  try {
    return act()
  } finally {
    process.noAsar = noAsar
  }
}

export interface RecordOutcome {
  scanned?: SnapshotResult
  gap?: string
  /** The scan ran out of time, and could finish with a later deadline. */
  isUnfinished?: boolean
}

export class Recorder {
  readonly vault: Vault
  readonly #host: Host
  readonly #foreign: ReadonlySet<string>

  /** `home` is Backtrail's own folder. It is never recorded, and neither are the agents' own folders and `stores`. */
  constructor(host: Host, home: string, stores: readonly string[] = []) {
    this.vault = new Vault(home)
    this.#host = host
    this.#foreign = new Set([home, ...TOOLS.flatMap((tool) => tool.homes(host)), ...stores].map(realFolder))
  }

  /** Why `root` is never recorded, or null. */
  whyDeclined(root: string): string | null {
    const real = realFolder(root)
    if (dirname(real) === real) return `${root} is the root of a disk.`
    if (isWithin(real, realFolder(this.#host.home))) return `${root} is the home folder, or contains it.`
    return this.#foreign.has(real) ? `${root} is an agent’s own folder, or Backtrail’s.` : null
  }

  /**
   * Records a hook's snapshot, with the targets of the session's running calls. `targets` are those of a call that is
   * about to start. With `isOptional`, there is no snapshot unless the scan alone would miss one of them.
   */
  async recordWithTargets(
    entry: Omit<RecordingEntry, 'time'>,
    deadline: number,
    targets: readonly Target[] = [],
    isOptional = false,
  ): Promise<RecordOutcome> {
    const root = realFolder(entry.root)
    const needed = targets.filter(({ path, needsToExist, sparesIgnored }) =>
      isWithin(root, path) ? !sparesIgnored : !needsToExist || lstatOf(path),
    )
    if (isOptional && needed.length === 0) return {}
    const running = new RunningCalls(join(scansFolder(this.vault), 'calls'), entry)
    const home = realFolder(this.#host.home)
    return this.record(entry, deadline, ({ tree, listingOf }, writer) => {
      running.start(needed.map(({ path }) => path))
      const paths = running.take()
      if (paths.length === 0) return {}
      const until = Math.min(deadline - WRITING_MS, performance.now() + TARGET_LIMITS.ms)
      const saved = saveTargets(paths, { root, home, foreign: this.#foreign, tree, listingOf, deadline: until }, writer)
      if (isOptional && saved.tree === tree && !saved.targets && !saved.skipped) return null
      return entry.event === 'before' ? saved : { ...saved, skipped: undefined }
    })
  }

  /**
   * `complete` returns the entry's other fields, or null to write no entry. `deadline` is on the clock of
   * `performance.now`.
   */
  async record(
    entry: Omit<RecordingEntry, 'time'>,
    deadline: number,
    complete: (scanned: SnapshotResult, writer: Writer) => Partial<RecordingEntry> | null = () => ({}),
  ): Promise<RecordOutcome> {
    let time = Date.now()
    try {
      const scanned = await this.#withScanLock(entry.root, 'shared', deadline, (scanNow, writer) => {
        time = Date.now()
        // The agent may have gone on, so the files may already show its next call.
        if (performance.now() > deadline) throw new OutOfTime(UNFINISHED)
        const result = scanNow(entry.source === RUN)
        const rest = complete(result, writer)
        if (rest) append(this.vault, { time, ...entry, tree: result.tree, ...rest })
        return result
      })
      return { scanned }
    } catch (error) {
      const isUnfinished = error instanceof OutOfTime
      const gap = isUnfinished ? UNFINISHED : messageOf(error)
      this.vault.create()
      append(this.vault, { time, ...entry, gap })
      return { gap, isUnfinished }
    }
  }

  /**
   * Stores the project's files without writing an entry, so that the next snapshot is quick. Hooks wait until it ends.
   */
  async prepare(root: string): Promise<void> {
    await this.#withScanLock(root, 'exclusive', Number.POSITIVE_INFINITY, (scanNow) => scanNow(true))
  }

  async #withScanLock<T>(
    root: string,
    kind: 'shared' | 'exclusive',
    deadline: number,
    act: (scanNow: (tracksChanges: boolean) => SnapshotResult, writer: Writer) => T,
  ): Promise<T> {
    const base = join(scansFolder(this.vault), projectName(root))
    const wasDeclined = Date.now() - (lstatOf(`${base}.declined`)?.mtimeMs ?? 0) < DECLINED_FOR_MS
    const why = wasDeclined ? toText(readBytes(`${base}.declined`)) : this.whyDeclined(root)
    if (why) throw new Refusal(why)
    const patience = (): number => Math.max(0, deadline - performance.now())
    const scanning = { root: realFolder(root), host: this.#host, foreign: this.#foreign, cacheFile: `${base}.memory` }
    this.vault.create()
    requireRoom(this.vault.folder, 0)
    makeFolder(dirname(base))
    try {
      return await withLock(`${base}.lock`, { kind, patienceMs: patience(), whenBusy: UNFINISHED }, () =>
        this.vault.withSharedLock(
          (writer) =>
            withoutAsar(() => act((tracksChanges) => scan({ ...scanning, tracksChanges, deadline }, writer), writer)),
          patience(),
        ),
      )
    } catch (error) {
      if (error instanceof TooLarge) writeAtomically(`${base}.declined`, error.message)
      throw error
    }
  }
}
