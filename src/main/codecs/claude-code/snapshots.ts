// The files at a moment: the last checkpoint on the way there, with the edits since applied to it.
import { posix, win32 } from 'node:path'
import { LRUCache } from 'lru-cache'
import { Refusal } from '../../../shared/errors.ts'
import type { Snapshot, SnapshotFile, Snapshots } from '../../history/files/snapshot.ts'
import { readBytes, statOf } from '../../io/files.ts'
import { recordsAt } from '../../storage/json-lines.ts'
import { obj } from '../../storage/shape.ts'
import { contentAfter, contentBefore, type RecordedEdit } from './edits.ts'
import type { Entry } from './entry.ts'
import type { Call, Group } from './folding.ts'
import type { Surroundings } from './layout.ts'
import { changesFile } from './nodes.ts'
import { contentOf } from './record.ts'
import { backupPath } from './side-files.ts'
import type { Checkpoint, Transcript } from './transcript.ts'

const CAVEAT =
  'Claude Code tracks only the files that its Edit and Write tools touched. A change made by a command or by hand shows at the next checkpoint, and only for those files.'
const DERIVED_CACHE_BYTES = 16 * 1024 * 1024

type Files = Map<string, SnapshotFile>

/** Relative with `/` when inside the project, by the rules of the OS that wrote it. */
function projectPath(project: string | null, path: string): string {
  const paths = project && /^([A-Za-z]:|\\\\)/.test(project) ? win32 : posix
  if (!paths.isAbsolute(path)) return path.replaceAll(paths.sep, '/')
  const route = project === null ? '..' : paths.relative(project, path).replaceAll(paths.sep, '/')
  return /^\.\.(\/|$)/.test(route) || paths.isAbsolute(route) ? path : route
}

function absent(path: string, origin: SnapshotFile['origin']): SnapshotFile {
  const read = (): Promise<Buffer> => Promise.reject(new Refusal(`${path} did not exist at that moment.`))
  return { path, kind: 'absent', version: 'absent', origin, mode: null, read }
}

export class ClaudeSnapshots implements Snapshots {
  readonly caveat = CAVEAT
  readonly root: string | null
  readonly #transcript: Transcript
  readonly #around: Surroundings
  readonly #owners: readonly (Group | undefined)[]
  readonly #modes = new Map<string, number | null>()
  readonly #derived = new LRUCache<string, Buffer>({
    maxSize: DERIVED_CACHE_BYTES,
    sizeCalculation: ({ length }) => length + 1,
  })

  constructor(transcript: Transcript, around: Surroundings, owners: readonly (Group | undefined)[]) {
    this.root = transcript.cwd
    this.#transcript = transcript
    this.#around = around
    this.#owners = owners
  }

  async at(moment: string): Promise<Snapshot | null> {
    const index = this.#transcript.indexOf.get(moment) ?? -1
    const [entry, group] = [this.#transcript.entries[index], this.#owners[index]]
    if (!entry || !group) return null
    return snapshotOf(this.#filesAt(group, entry === group.lead ? Number.POSITIVE_INFINITY : entry.offset))
  }

  /** An edit's result holds the file as it was, even where no checkpoint does. */
  async before(node: string): Promise<Snapshot | null> {
    const group = this.#owners[this.#transcript.indexOf.get(node) ?? -1]
    if (!group) return null
    const files: Files = group.parent ? this.#filesAt(group.parent, Number.POSITIVE_INFINITY) : new Map()
    const seen = new Set<string>()
    for (const call of editsIn(group, Number.POSITIVE_INFINITY)) {
      const path = projectPath(this.root, call.use.path ?? '')
      if (seen.has(path)) continue
      seen.add(path)
      const known = files.get(path)
      if (call.result?.hasOriginal && known?.kind !== 'absent') files.set(path, await this.#original(call, path, known))
      else if (!known && this.#edit(call, path).detail.type === 'create') files.set(path, absent(path, 'derived'))
    }
    return snapshotOf(files)
  }

  #filesAt(target: Group, upToOffset: number): Files {
    const edits: Call[][] = []
    let checkpoint: Checkpoint | undefined
    for (let group: Group | null = target; group && !checkpoint; group = group.parent) {
      if (group.calls.length > 0) edits.push(editsIn(group, group === target ? upToOffset : Number.POSITIVE_INFINITY))
      else for (const { id } of group.entries) checkpoint ??= this.#transcript.checkpoints.get(id)
    }
    const files: Files = new Map()
    for (const [tracked, backup] of checkpoint ?? []) {
      const path = projectPath(this.root, tracked)
      files.set(path, backup === null ? absent(path, 'recorded') : this.#backup(path, backup))
    }
    for (const call of edits.reverse().flat()) {
      const path = projectPath(this.root, call.use.path ?? '')
      const known = files.get(path)
      const hasBase = call.use.writesWhole || call.result?.hasOriginal || known?.kind === 'file'
      if (hasBase && call.use.name !== 'NotebookEdit') files.set(path, this.#edited(call, path, known))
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

  #edit({ use, useEntry, resultEntry }: Call, path: string): RecordedEdit {
    const [called, result] = recordsAt(this.#transcript.path, [useEntry, resultEntry as Entry]).map(obj)
    const part = contentOf(obj(called)).find(({ id }) => id === use.id)
    if (!part) throw new Refusal(`The edit of ${path} is no longer in ${this.#transcript.path}.`)
    return { path, tool: use.name, input: obj(part.input), detail: obj(obj(result).toolUseResult) }
  }

  async #contentBefore(call: Call, edit: RecordedEdit, known: SnapshotFile | undefined): Promise<Buffer | null> {
    if (known?.kind !== 'file') return contentBefore(edit, null)
    // Awaited first, so that a long chain of edits unwinds through the event loop and not the stack.
    const bytes = await Promise.resolve()
      .then(known.read)
      .catch((error: unknown) => {
        if (call.result?.hasOriginal) return null
        throw error
      })
    return contentBefore(edit, bytes)
  }

  /** `known` itself where the edit's record agrees with it, so that a recorded file stays recorded. */
  async #original(call: Call, path: string, known: SnapshotFile | undefined): Promise<SnapshotFile> {
    const bytes = await this.#contentBefore(call, this.#edit(call, path), known).catch(() => null)
    if (known && (!bytes || (await known.read().catch(() => null))?.equals(bytes))) return known
    return this.#derivedFile(path, `before ${call.use.id}`, known, async () => bytes ?? Buffer.alloc(0))
  }

  #edited(call: Call, path: string, known: SnapshotFile | undefined): SnapshotFile {
    return this.#derivedFile(path, call.use.id, known, async () => {
      const edit = this.#edit(call, path)
      return contentAfter(edit, call.use.writesWhole ? null : await this.#contentBefore(call, edit, known))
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

function editsIn(group: Group, upToOffset: number): Call[] {
  const offsetOf = (call: Call): number => call.resultEntry?.offset ?? 0
  return group.calls
    .filter((call) => changesFile(call) && offsetOf(call) <= upToOffset)
    .sort((a, b) => offsetOf(a) - offsetOf(b))
}

function snapshotOf(files: Files): Snapshot | null {
  return files.size === 0 ? null : { files: [...files.values()], whole: false }
}
