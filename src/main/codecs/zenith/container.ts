// One document's files, wherever they lie: in its folder, in a bundle, or as a manifest on its own.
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
  /** As a bundle states it. */
  docId: string | null
  /** Damage met so far; readers add theirs. */
  problems: Problem[]
  has(entry: string): boolean
  /** Throws a `Refusal` for an entry that is there but cannot be read. */
  read(entry: string): Buffer
  /** How to name the entry to a person. */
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

/** Both tiers have one format, so a lone manifest is read as a journal that has no recorded head. */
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

/** Null for an entry that is absent, which is normal, or unreadable, which is reported. */
export function readEntry(container: Container, entry: string): Buffer | null {
  try {
    return container.has(entry) ? container.read(entry) : null
  } catch (error) {
    container.problems.push({ file: container.fileOf(entry), line: null, message: messageOf(error) })
    return null
  }
}

/** Empty for an entry that is absent or damaged. */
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

/** The inflated bytes, once they are known to have that hash. */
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
