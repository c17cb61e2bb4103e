// Recognises zenith's folders and files.
import { basename, dirname, join } from 'node:path'
import { firstBytes, namesIn, statOf, toText } from '../../io/files.ts'
import { linesIn } from '../../storage/json-lines.ts'
import { obj } from '../../storage/shape.ts'
import type { Place } from '../codec.ts'
import { worthSniffing } from '../places.ts'
import { BUNDLE_MAGIC } from './bundle.ts'
import { ENTRIES, type Form } from './container.ts'

const SNIFF_BYTES = 8192
const PARTS = [
  'meta.json',
  'session',
  'versions.jsonl',
  'objects',
  'scratch',
  'runs.jsonl',
  'previews.jsonl',
  'workspace',
]

export function isDocId(name: string): boolean {
  return /^[0-9A-HJKMNP-TV-Z]{26}$/.test(name)
}

/** Any entry may be absent and a copy may be renamed, so two signs must agree. */
export function isDocumentFolder(path: string, names: ReadonlySet<string> = new Set(namesIn(path))): boolean {
  const named = isDocId(basename(path))
  if (named && basename(dirname(path)) === 'docs') return names.size === 0 || PARTS.some((part) => names.has(part))
  const hasManifest = names.has(ENTRIES.versions) || (names.has('session') && statOf(join(path, ENTRIES.journal)))
  if (!hasManifest) return false
  if (named || names.has('objects')) return true
  return names.has(ENTRIES.meta) && toText(firstBytes(join(path, ENTRIES.meta), SNIFF_BYTES)).includes('"doc_id"')
}

function isDocsFolder(path: string, names: ReadonlySet<string>): boolean {
  if (basename(path) !== 'docs') return false
  if (names.size === 0) return basename(dirname(path)) === 'zenith'
  return names.values().some((name) => isDocId(name) && isDocumentFolder(join(path, name)))
}

/** The document folder that `path` is a documented part of. */
function enclosingDocument(path: string): string | null {
  const parent = dirname(path)
  const name = basename(path)
  if (PARTS.includes(name) && isDocumentFolder(parent)) return parent
  const isNested = Object.values<string>(ENTRIES).includes(`${basename(parent)}/${name}`)
  return isNested && isDocumentFolder(dirname(parent)) ? dirname(parent) : null
}

/** Recognises a file by its first bytes. A bundle is also recognised by its name, so that a damaged one is reported. */
export function formOfFile(path: string): Form | null {
  if (path.endsWith('.zenithbundle')) return 'bundle'
  const start = firstBytes(path, SNIFF_BYTES)
  if (start.subarray(0, BUNDLE_MAGIC.length).equals(BUNDLE_MAGIC)) return 'bundle'
  if (!start.includes('"snapshot"')) return null
  for (const line of linesIn(start)) {
    const { id, seq, snapshot } = obj(line.value)
    if (typeof id === 'string' && typeof seq === 'number' && typeof snapshot === 'string') return 'manifest'
  }
  return null
}

/** The data folder itself is not a store: it can be any folder, and the search finds `docs` inside it. */
export function storePathAt(place: Place): string | null {
  const { path, names } = place
  if (names && (isDocumentFolder(path, names) || isDocsFolder(path, names))) return path
  return enclosingDocument(path) ?? (!names && worthSniffing(place) && formOfFile(path) ? path : null)
}
