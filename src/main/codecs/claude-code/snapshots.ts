// The files at a moment: the last checkpoint on the way there, with the edits since applied to it.
import { LRUCache } from 'lru-cache'
import { Refusal } from '../../../shared/errors.ts'
import type { Entry } from '../../history/builder/entry.ts'
import type { Group, Pair } from '../../history/builder/group.ts'
import type { Snapshot, SnapshotFile, Snapshots } from '../../history/files/snapshot.ts'
import type { Reading } from '../../history/line-history.ts'
import { projectPath } from '../../history/paths.ts'
import { readBytes, statOf } from '../../io/files.ts'
import { recordsAt } from '../../storage/json-lines.ts'
import { type Json, obj, str } from '../../storage/shape.ts'
import { contentAfter, contentBefore, type RecordedEdit } from './edits.ts'
import type { Surroundings } from './layout.ts'
import { contentOf } from './record.ts'
import { backupPath } from './side-files.ts'

const CAVEAT =
  'Claude Code tracks only the files that its Edit and Write tools touched. A change made by a command or by hand shows at the next checkpoint, and only for those files.'
const DERIVED_CACHE_BYTES = 16 * 1024 * 1024

type Files = Map<string, SnapshotFile>

/** Backup file names by tracked path; null for a file that did not exist. */
type Checkpoint = Map<string, string | null>
/** By the id of the prompt that each was taken before. */
export type Checkpoints = Map<string, Checkpoint>

export function noteCheckpoint(checkpoints: Checkpoints, record: Json): void {
  const snapshot = obj(record.snapshot)
  const isDelta = record.type === 'file-history-delta'
  const prompt = str(isDelta ? record.snapshotMessageId : snapshot.messageId)
  if (!prompt || !(isDelta || record.type === 'file-history-snapshot')) return
  const backups = isDelta ? { [str(record.trackingPath) ?? '']: record.backup } : obj(snapshot.trackedFileBackups)
  const checkpoint: Checkpoint = checkpoints.get(prompt) ?? new Map()
  checkpoints.set(prompt, checkpoint)
  for (const [path, backup] of Object.entries(backups)) {
    const name = obj(backup).backupFileName
    // Only an explicit null says "did not exist": anything else must never turn into a delete.
    if (path && !checkpoint.has(path) && (name === null || typeof name === 'string')) checkpoint.set(path, name)
  }
}

const hasOriginal = ({ detail }: RecordedEdit): boolean =>
  typeof (detail.originalFile ?? detail.originalFileContents) === 'string'
const writesWhole = ({ tool, input }: RecordedEdit): boolean => tool === 'Write' || input.old_string === ''

function absent(path: string, origin: SnapshotFile['origin']): SnapshotFile {
  const read = (): Promise<Buffer> => Promise.reject(new Refusal(`${path} did not exist at that moment.`))
  return { path, kind: 'absent', version: 'absent', origin, mode: null, read }
}

export class ClaudeSnapshots implements Snapshots {
  readonly caveat = CAVEAT
  readonly root: string | null
  readonly #reading: Reading
  readonly #around: Surroundings
  readonly #checkpoints: Checkpoints
  readonly #modes = new Map<string, number | null>()
  readonly #derived = new LRUCache<string, Buffer>({
    maxSize: DERIVED_CACHE_BYTES,
    sizeCalculation: ({ length }) => length + 1,
  })

  constructor(root: string | null, around: Surroundings, reading: Reading, checkpoints: Checkpoints) {
    this.root = root
    this.#around = around
    this.#reading = reading
    this.#checkpoints = checkpoints
  }

  #groupOf(node: string): Group | undefined {
    try {
      return this.#reading.builder.groupOf(node)
    } catch {
      return undefined
    }
  }

  async at(moment: string): Promise<Snapshot | null> {
    const group = this.#groupOf(moment)
    const entry = group?.entries.find(({ id }) => id === moment)
    if (!entry || !group) return null
    return snapshotOf(this.#filesAt(group, entry === group.lead ? Number.POSITIVE_INFINITY : entry.index))
  }

  /** An edit's result holds the file as it was, even where no checkpoint does. */
  async before(node: string): Promise<Snapshot | null> {
    const group = this.#groupOf(node)
    if (!group) return null
    const files: Files = group.parent ? this.#filesAt(group.parent, Number.POSITIVE_INFINITY) : new Map()
    const seen = new Set<string>()
    for (const call of editsIn(group, Number.POSITIVE_INFINITY)) {
      const path = projectPath(this.root, call.call.paths?.[0] ?? '')
      if (seen.has(path)) continue
      seen.add(path)
      const known = files.get(path)
      if (hasOriginal(this.#edit(call, path)) && known?.kind !== 'absent')
        files.set(path, await this.#original(call, path, known))
      else if (!known && this.#edit(call, path).detail.type === 'create') files.set(path, absent(path, 'derived'))
    }
    return snapshotOf(files)
  }

  #filesAt(target: Group, upToOffset: number): Files {
    const edits: Pair[][] = []
    let checkpoint: Checkpoint | undefined
    for (let group: Group | null = target; group && !checkpoint; group = group.parent) {
      if (group.pairs.length > 0) edits.push(editsIn(group, group === target ? upToOffset : Number.POSITIVE_INFINITY))
      else for (const { id } of group.entries) checkpoint ??= this.#checkpoints.get(id)
    }
    const files: Files = new Map()
    for (const [tracked, backup] of checkpoint ?? []) {
      const path = projectPath(this.root, tracked)
      files.set(path, backup === null ? absent(path, 'recorded') : this.#backup(path, backup))
    }
    for (const call of edits.reverse().flat()) {
      const path = projectPath(this.root, call.call.paths?.[0] ?? '')
      const known = files.get(path)
      const hasBase =
        known?.kind === 'file' || [writesWhole, hasOriginal].some((holds) => holds(this.#edit(call, path)))
      if (hasBase && call.call.name !== 'NotebookEdit') files.set(path, this.#edited(call, path, known))
      else files.delete(path)
    }
    return files
  }

  #backup(path: string, name: string): SnapshotFile {
    if (!this.#modes.has(name)) this.#modes.set(name, this.#modeOf(name))
    const read = async (): Promise<Buffer> => readBytes(backupPath(this.#around, name))
    return { path, kind: 'file', version: name, origin: 'recorded', mode: this.#modes.get(name) ?? null, read }
  }

  #modeOf(backup: string): number | null {
    try {
      const stats = statOf(backupPath(this.#around, backup))
      // A store copied read-only must not make the restored file read-only.
      return stats && (stats.mode & 0o777) | 0o200
    } catch {
      return null
    }
  }

  #edit({ call: use, callEntry, resultEntry }: Pair, path: string): RecordedEdit {
    const [called, result] = recordsAt(
      this.#reading.file.path,
      [callEntry, resultEntry as Entry].map(({ index }) => this.#reading.spans.at(index)),
    ).map(obj)
    const part = contentOf(obj(called)).find(({ id }) => id === use.id)
    if (!part) throw new Refusal(`The edit of ${path} is no longer in ${this.#reading.file.path}.`)
    return { path, tool: use.name, input: obj(part.input), detail: obj(obj(result).toolUseResult) }
  }

  async #contentBefore(edit: RecordedEdit, known: SnapshotFile | undefined): Promise<Buffer | null> {
    if (known?.kind !== 'file') return contentBefore(edit, null)
    // Awaited first, so that a long chain of edits unwinds through the event loop and not the stack.
    const bytes = await Promise.resolve()
      .then(known.read)
      .catch((error: unknown) => {
        if (hasOriginal(edit)) return null
        throw error
      })
    return contentBefore(edit, bytes)
  }

  /** `known` itself where the edit's record agrees with it, so that a recorded file stays recorded. */
  async #original(call: Pair, path: string, known: SnapshotFile | undefined): Promise<SnapshotFile> {
    const bytes = await this.#contentBefore(this.#edit(call, path), known).catch(() => null)
    if (known && (!bytes || (await known.read().catch(() => null))?.equals(bytes))) return known
    return this.#derivedFile(path, `before ${call.call.id}`, known, async () => bytes ?? Buffer.alloc(0))
  }

  #edited(call: Pair, path: string, known: SnapshotFile | undefined): SnapshotFile {
    return this.#derivedFile(path, call.call.id, known, async () => {
      const edit = this.#edit(call, path)
      return contentAfter(edit, writesWhole(edit) ? null : await this.#contentBefore(edit, known))
    })
  }

  #derivedFile(
    path: string,
    version: string,
    known: SnapshotFile | undefined,
    derive: () => Promise<Buffer>,
  ): SnapshotFile {
    const read = async (): Promise<Buffer> => {
      const bytes = this.#derived.get(version) ?? (await derive())
      this.#derived.set(version, bytes)
      return bytes
    }
    return { path, kind: 'file', version, origin: 'derived', mode: known?.mode ?? null, read }
  }
}

function editsIn(group: Group, upToOffset: number): Pair[] {
  const offsetOf = (call: Pair): number => call.resultEntry?.index ?? 0
  return group.pairs
    .filter((call) => call.call.paths && call.result?.isError === false && offsetOf(call) <= upToOffset)
    .sort((a, b) => offsetOf(a) - offsetOf(b))
}

function snapshotOf(files: Files): Snapshot | null {
  return files.size === 0 ? null : { files: [...files.values()], whole: false }
}
