import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { attempt } from '../disk/errors.ts'
import { listFolder, removeFile, syncFolder, writeAtomically, writeNew } from '../disk/io.ts'
import { ancestorsOf, entryAt } from '../disk/observe.ts'
import { FORMAT_VERSION, type RestoreRecord, readRecord, readVersioned, serialized } from './format.ts'
import { isLocked, withLock } from './lock.ts'
import { Objects } from './objects.ts'

/** The journal's folder. Whatever writes to it runs inside `exclusively`. */
export class Journal {
  readonly folder: string
  readonly objects: Objects
  readonly recordsFolder: string
  readonly #formatFile: string

  constructor(home: string) {
    this.folder = join(home, 'journal')
    this.objects = new Objects(join(this.folder, 'objects'))
    this.recordsFolder = join(this.folder, 'restores')
    this.#formatFile = join(this.folder, 'format.json')
  }

  /** Oldest first. */
  ids(): string[] {
    this.#checkVersion()
    return listFolder(this.recordsFolder)
      .flatMap((name) => /^(\d+)\.json$/.exec(name)?.[1] ?? [])
      .sort((a, b) => Number(a) - Number(b))
  }

  /** Past any leftover too, so that an old mark is never taken for the new restore's. */
  nextId(): string {
    const numbers = listFolder(this.recordsFolder).map((name) => Number.parseInt(name, 10) || 0)
    return String(numbers.reduce((a, b) => Math.max(a, b), 0) + 1)
  }

  has(id: string): boolean {
    return entryAt(this.#file(id, 'json')) !== undefined
  }

  read(id: string): RestoreRecord {
    return readRecord(this.#file(id, 'json'))
  }

  isDone(id: string): boolean {
    return entryAt(this.#file(id, 'done')) !== undefined
  }

  isRunning(id: string): boolean {
    return isLocked(this.#file(id, 'lock'))
  }

  /** Once this returns, the record and every object kept before it are on the disk. */
  save(id: string, record: RestoreRecord): void {
    syncFolder(this.objects.folder)
    writeAtomically(this.#file(id, 'json'), serialized(record))
    syncFolder(this.recordsFolder)
  }

  markDone(id: string): void {
    writeNew(this.#file(id, 'done'), [])
    syncFolder(this.recordsFolder)
  }

  /** Once this returns, the record cannot come back, so its objects may go. */
  remove(id: string): void {
    removeFile(this.#file(id, 'json'))
    syncFolder(this.recordsFolder)
    removeFile(this.#file(id, 'done'))
  }

  async exclusively<T>(act: () => Promise<T>): Promise<T> {
    this.#checkVersion()
    const outermost = fs.mkdirSync(this.folder, { recursive: true, mode: 0o700 })
    for (const path of ancestorsOf(this.folder))
      if (outermost && path.length >= dirname(outermost).length) syncFolder(path)
    return withLock(join(this.folder, 'lock'), () => {
      this.#setUp()
      return act()
    })
  }

  /** While `act` runs, other processes can tell that this restore has not been abandoned. */
  async running<T>(id: string, act: () => Promise<T>): Promise<T> {
    const lock = this.#file(id, 'lock')
    try {
      return await withLock(lock, act)
    } finally {
      attempt(() => removeFile(lock))
    }
  }

  #file(id: string, extension: 'json' | 'done' | 'lock'): string {
    return join(this.recordsFolder, `${id}.${extension}`)
  }

  #checkVersion(): void {
    if (entryAt(this.#formatFile)) readVersioned(this.#formatFile)
  }

  #setUp(): void {
    this.#checkVersion()
    fs.chmodSync(this.folder, 0o700)
    for (const path of [this.objects.folder, this.recordsFolder]) fs.mkdirSync(path, { recursive: true, mode: 0o700 })
    if (!entryAt(this.#formatFile)) writeAtomically(this.#formatFile, serialized({ version: FORMAT_VERSION }))
    syncFolder(this.folder)
  }
}
