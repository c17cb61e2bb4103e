// Gives access to one document's files, whether they are in a folder, in a bundle, or just a single manifest.
import { join } from 'node:path'
import { inflateSync } from 'node:zlib'
import { messageOf, Refusal } from '../../../shared/errors.ts'
import type { Problem } from '../../../shared/model.ts'
import { confined, lstatOf, readBytes, sha256 } from '../../io/files.ts'
import { LIMITS } from '../../io/limits.ts'
import { parseJson } from '../../storage/json.ts'
import { isObject, type Json } from '../../storage/shape.ts'
import { inflateFault, parseBundle } from './bundle.ts'

export type Form = 'folder' | 'bundle' | 'manifest'

export const ENTRIES = {
  meta: 'meta.json',
  state: 'session/state.json',
  journal: 'session/journal.jsonl',
  versions: 'versions.jsonl',
  candidates: 'scratch/index.jsonl',
  runs: 'runs.jsonl',
  previews: 'previews.jsonl',
} as const

const HASH = /^[0-9a-f]{64}$/

export interface Container {
  form: Form
  /** The document id in a bundle's header. Null for the other forms. */
  docId: string | null
  /** The problems found so far. Readers add to the list. */
  problems: Problem[]
  has(entry: string): boolean
  /** Throws a `Refusal` for an entry that is there but cannot be read. */
  read(entry: string): Buffer
  /** Returns the entry's path as shown in messages. */
  fileOf(entry: string): string
}

type Access = Omit<Container, 'form'>

function folderAccess(path: string): Access {
  return {
    docId: null,
    problems: [],
    has: (entry) => lstatOf(join(path, entry)) !== null,
    read: (entry) => readBytes(confined(path, entry)),
    fileOf: (entry) => join(path, entry),
  }
}

function bundleAccess(path: string): Access {
  const { docId, entries, faults } = parseBundle(readBytes(path))
  return {
    docId,
    problems: faults.map((message) => ({ file: path, line: null, message })),
    has: (entry) => entries.has(entry),
    read: (entry) => entries.get(entry) ?? Buffer.alloc(0),
    fileOf: (entry) => `${path}/${entry}`,
  }
}

/** The journal and the versions log have the same format, so a single manifest is read as a journal without a head. */
function manifestAccess(path: string): Access {
  return {
    docId: null,
    problems: [],
    has: (entry) => entry === ENTRIES.journal,
    read: () => readBytes(path),
    fileOf: () => path,
  }
}

const ACCESS = { folder: folderAccess, bundle: bundleAccess, manifest: manifestAccess }

export function openContainer(form: Form, path: string): Container {
  return { form, ...ACCESS[form](path) }
}

/** Returns null if the entry is absent, which is normal, or unreadable, which is reported as a problem. */
export function readEntry(container: Container, entry: string): Buffer | null {
  try {
    return container.has(entry) ? container.read(entry) : null
  } catch (error) {
    container.problems.push({ file: container.fileOf(entry), line: null, message: messageOf(error) })
    return null
  }
}

/** Returns an empty object if the entry is absent or damaged. */
export function readJsonEntry(container: Container, entry: string): Json {
  const bytes = readEntry(container, entry)
  if (!bytes) return {}
  const { value, error = 'not a JSON object' } = parseJson(bytes)
  if (isObject(value)) return value
  container.problems.push({ file: container.fileOf(entry), line: null, message: `The file is ${error}.` })
  return {}
}

function objectEntry(hash: string): string {
  return `objects/${hash.slice(0, 2)}/${hash.slice(2)}`
}

export function hasObject(container: Container, hash: string): boolean {
  return HASH.test(hash) && container.has(objectEntry(hash))
}

/** Returns an object's inflated bytes, after checking them against the hash. */
export function readObject(container: Container, hash: string): Buffer {
  if (!HASH.test(hash)) throw new Refusal(`${JSON.stringify(hash.slice(0, 80))} is not a SHA-256 hash.`)
  if (!hasObject(container, hash)) throw new Refusal(`Object ${hash} is missing from the store.`)
  const packed = container.read(objectEntry(hash))
  let bytes: Buffer
  try {
    bytes = inflateSync(packed, { maxOutputLength: LIMITS.fileBytes })
  } catch (error) {
    throw new Refusal(`Object ${hash} ${inflateFault(error)}.`)
  }
  const actual = sha256(bytes)
  if (actual !== hash) throw new Refusal(`Object ${hash} is damaged: its content has the hash ${actual}.`)
  return bytes
}
