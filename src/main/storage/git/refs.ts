// Branches and marks, from a bare repository or a bundle's header.

import { join } from 'node:path'
import { confined, firstBytes, isFolder, lstatOf, namesIn, readBytes, toText } from '../../io/files.ts'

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

/** The packed refs, and the loose ones that `wanted` accepts. One that is unreadable has a value that is no hash. */
export function repositoryRefs(root: string, gitdir: string, wanted: (name: string) => boolean): Refs {
  const refs = refLines(textOrEmpty(root, gitdir, 'packed-refs'))
  const visit = (folder: string, depth: number): void => {
    for (const name of namesIn(join(root, gitdir, folder)).map((entry) => `${folder}/${entry}`)) {
      if (name.endsWith('.lock')) continue
      if (depth < REF_DEPTH && lstatOf(join(root, gitdir, name))?.isDirectory()) visit(name, depth + 1)
      else if (wanted(name) && !isFolder(join(root, gitdir, name)))
        refs.set(name, textOrEmpty(root, gitdir, name).trim())
    }
  }
  visit('refs', 0)
  return refs
}
