// Branches and marks, from a bare repository or a bundle's header.

import { join } from 'node:path'
import { LRUCache } from 'lru-cache'
import {
  confined,
  firstBytes,
  isFolder,
  lstatOf,
  namesIn,
  readBytes,
  stampOf,
  subfoldersIn,
  toText,
} from '../../io/files.ts'

export type Refs = ReadonlyMap<string, string>

const REF_LINE = /^([0-9a-f]{40}|[0-9a-f]{64}) (refs\/\S+)\s*$/
const BUNDLE_SIGNATURE = /^# v[23] git bundle\n/
export const BUNDLE_HEADER_BYTES = 4 << 20
const SIGNATURE_BYTES = 16
const REF_DEPTH = 8

export function isOid(text: string): boolean {
  return /^[0-9a-f]{40}$/.test(text)
}

export const isSha256 = (text: unknown): boolean => typeof text === 'string' && /^[0-9a-f]{64}$/.test(text)

function refLines(text: string): Map<string, string> {
  const lines = text.split('\n').map((line) => REF_LINE.exec(line))
  return new Map(lines.filter((match) => match !== null).map(([, oid = '', name = '']) => [name, oid]))
}

/** Null when `bytes` do not open with a whole bundle header. */
export function parseBundleHeader(bytes: Buffer): { refs: Refs; packOffset: number } | null {
  const end = bytes.indexOf('\n\n')
  const header = toText(bytes.subarray(0, end + 1))
  return BUNDLE_SIGNATURE.test(header) ? { refs: refLines(header), packOffset: end + 2 } : null
}

/** Empty for a file that is not a readable bundle. */
export function bundleRefs(path: string): Refs {
  const isBundle = BUNDLE_SIGNATURE.test(toText(firstBytes(path, SIGNATURE_BYTES)))
  return (isBundle && parseBundleHeader(firstBytes(path, BUNDLE_HEADER_BYTES))?.refs) || new Map()
}

function textOrEmpty(root: string, ...parts: string[]): string {
  try {
    return toText(readBytes(confined(root, ...parts)))
  } catch {
    return ''
  }
}

const packedOf = new LRUCache<string, { stamp: string; refs: Refs }>({ max: 8 })

/** Kept, since each of a repository's many histories asks for its own branch. */
function packedRefs(root: string, gitdir: string): Refs {
  const path = join(root, gitdir, 'packed-refs')
  const [stamp, known] = [stampOf(path), packedOf.get(path)]
  if (known?.stamp === stamp) return known.refs
  const refs = refLines(textOrEmpty(root, gitdir, 'packed-refs'))
  packedOf.set(path, { stamp, refs })
  return refs
}

/** Costs the same however many refs there are. One that is unreadable has a value that is no hash. */
export function repositoryRef(root: string, gitdir: string, name: string): string | undefined {
  const loose = join(root, gitdir, name)
  return lstatOf(loose) && !isFolder(loose)
    ? textOrEmpty(root, gitdir, name).trim()
    : packedRefs(root, gitdir).get(name)
}

/** The refs below the folder `under` that `wanted` accepts, packed or loose. */
export function repositoryRefs(root: string, gitdir: string, wanted: (name: string) => boolean, under = 'refs/'): Refs {
  const refs = new Map([...packedRefs(root, gitdir)].filter(([name]) => name.startsWith(under) && wanted(name)))
  const visit = (folder: string, depth: number): void => {
    const others = new Set(subfoldersIn(join(root, gitdir, folder)))
    for (const entry of namesIn(join(root, gitdir, folder)).filter((each) => !each.endsWith('.lock'))) {
      const name = folder + entry
      if (others.has(entry) && isFolder(join(root, gitdir, name))) {
        if (depth < REF_DEPTH && lstatOf(join(root, gitdir, name))?.isDirectory()) visit(`${name}/`, depth + 1)
      } else if (wanted(name)) refs.set(name, textOrEmpty(root, gitdir, name).trim())
    }
  }
  visit(under, 0)
  return refs
}
