// Takes a snapshot of a project into the vault, reading only what has changed since the last.
import { sep } from 'node:path'
import { Refusal } from '../../../shared/errors.ts'
import { sha256 } from '../../io/files.ts'
import type { Host } from '../../io/host.ts'
import type { Writer } from '../../vault/writer.ts'
import { decodeFolder, encodeFolder, type Item } from '../tree.ts'
import { rulesAbove } from './ignoring.ts'
import { type Memory, recall, remember } from './memory.ts'
import { readItem } from './read-item.ts'
import { isSameStamp, look, OutOfTime, STAMP, Survey, type Surveyed } from './survey.ts'

export interface Scanning {
  root: string
  host: Host
  /** Folders never to enter. */
  foreign: ReadonlySet<string>
  memoryFile: string
  /** On the clock of `performance.now`. */
  deadline: number
}

export interface Scanned {
  tree: string
  /** The tree of the project's previous scan, which another recording may have made. */
  lastTree: string | undefined
  /** The ctime of each file or folder that differs from the previous scan. */
  changeTimes: number[]
  /** The folders that were not entered. */
  passedOver: string[]
}

/** The second half of a scan: reads the changed files and writes them, and the folder listings, to the vault. */
class Storing {
  readonly memory: Memory = new Map()
  readonly changeTimes: number[] = []
  readonly passedOver: string[] = []
  hasLearnt = false
  readonly #survey: Survey
  readonly #writer: Writer

  constructor(survey: Survey, writer: Writer) {
    this.#survey = survey
    this.#writer = writer
  }

  /** Stores the folder, and returns the hash of its listing. */
  folder(folder: Surveyed): string {
    const { path, route, rules, names, kinds, stamps, known } = folder
    const inner = new Map<number, Item>()
    for (const [place, each] of folder.folders) {
      const name = names[place] as string
      if (typeof each === 'string') this.passedOver.push(path + sep + name)
      const item: Item =
        typeof each === 'string' ? [name, 'folder left out', each] : [name, 'folder', this.folder(each)]
      inner.set(place, item)
    }
    // After a scan runs out of time, a cached folder can be older than its subfolders. So each entry records the
    // subfolder hashes that its listing was built from.
    const below = [...inner.values()].map((item) => item[2]).join()
    const isSame = folder.isSame && below === known?.below
    const listing = isSame && known ? known.listing : encodeFolder(this.#items(folder, inner))
    const hash = isSame && known ? known.hash : sha256(listing)
    if (hash !== known?.hash) this.#writer.put(listing as Buffer)
    this.hasLearnt ||= !isSame || !isSameStamp(stamps, 0, known?.stamps as Float64Array, 0)
    this.memory.set(route, { rules: rules.key, names: names.join('/'), stamps, listing, hash, kinds, below })
    return hash
  }

  #items({ path, rules, names, stamps, known }: Surveyed, inner: ReadonlyMap<number, Item>): Item[] {
    const earlier = new Map(known && decodeFolder(known.listing).map((item) => [item[0], item]))
    const places = new Map(known?.rules === rules.key ? known.names.split('/').map((name, place) => [name, place]) : [])
    const items = names.flatMap((name, place): Item[] => {
      const was = earlier.get(name)
      const wasAt = places.get(name)
      const folder = inner.get(place)
      if (folder) return [folder]
      if (known && wasAt !== undefined && isSameStamp(stamps, place + 1, known.stamps, wasAt + 1))
        return was ? [was] : []
      this.#survey.requireTime()
      const file = path + sep + name
      const { item, changedAt } = readItem(file, name, rules.ignores(file, false), this.#writer)
      const isTooLarge = item?.[2] === 'large' || item?.[2] === 'private'
      if (changedAt === undefined && !isTooLarge) stamps.fill(0, (place + 1) * STAMP, (place + 2) * STAMP)
      if (changedAt !== undefined && String(item) !== String(was)) this.changeTimes.push(changedAt)
      return item ? [item] : []
    })
    for (const [name] of items) earlier.delete(name)
    if (earlier.size > 0) this.changeTimes.push(look(path)?.ctimeMs ?? Date.now())
    return items
  }
}

/** A scan that runs out of time throws, after saving its progress for the next scan. */
export function scan({ root, host, foreign, memoryFile, deadline }: Scanning, writer: Writer): Scanned {
  const known = recall(memoryFile)
  const survey = new Survey(known, foreign, deadline)
  const stats = look(root)
  const top = stats?.isDirectory() && survey.folder(root, '', stats, rulesAbove(root, host))
  if (!top) throw new Refusal(`${root} cannot be read.`)
  const storing = new Storing(survey, writer)
  const keep = (memory: Memory): void => {
    writer.flush()
    if (storing.hasLearnt) remember(memoryFile, memory)
  }
  try {
    const tree = storing.folder(top)
    keep(storing.memory)
    return { tree, lastTree: known.get('')?.hash, changeTimes: storing.changeTimes, passedOver: storing.passedOver }
  } catch (error) {
    if (error instanceof OutOfTime) keep(new Map([...known, ...storing.memory]))
    throw error
  }
}
