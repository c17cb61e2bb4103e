// The .zen file that a history belongs to.
import { isAbsolute, posix, win32 } from 'node:path'
import { messageOf } from '../../../shared/errors.ts'
import { readBytes, sha256, statOf, toText } from '../../io/files.ts'
import { addMark, type Item } from './items.ts'

/** The root node, which holds the doc id, lies within this much of a document's start. */
export const ROOT_NODE_BYTES = 64 * 1024

export function isZenName(path: string): boolean {
  return /\.zen$/i.test(path)
}

export function docIdIn(document: Buffer): string | null {
  return /\sdoc[-_]id\s*=\s*#*"?([\w-]+)/.exec(rootNodeIn(document))?.[1] ?? null
}

/** The root node up to and including its brace, or as much of it as there is. */
function rootNodeIn(document: Buffer): string {
  const text = toText(document.subarray(0, ROOT_NODE_BYTES)).replace(/\/\/.*|\/\*[\s\S]*?(\*\/|$)/g, '')
  return /^[ \t]*zenith\s[^{]*\{?/m.exec(text)?.[0] ?? ''
}

/** False for a file that is empty, or whose root node is lost or cut short. */
export function hasRootNode(document: Buffer): boolean {
  return rootNodeIn(document).endsWith('{')
}

/** Whether a recorded path is absolute and local. Accessing a network path would contact its host. */
export function isLocal(path: string | null): path is string {
  return path !== null && isAbsolute(path) && !/^[\\/]{2}/.test(path)
}

/** The last part of a path that may have been recorded on another system. */
export function fileNameOf(path: string | null): string | null {
  const name = path === null ? '' : (path.startsWith('/') ? posix : win32).basename(path)
  return /^\.{0,2}$/.test(name) ? null : name
}

/** Marks the items that equal the working file. Returns a notice where none does. */
export function markWorkingFile(items: readonly Item[], working: string | null, recorded: string | null): string[] {
  if (working === null) {
    if (recorded === null) return ['The store does not record where the working file is.']
    return [
      `The recorded path, ${recorded}, does not lead to a .zen file. Open the file to see which version it equals.`,
    ]
  }
  if (!statOf(working)?.isFile()) return [`No version equals the working file: there is no file at ${working}.`]
  try {
    const hash = sha256(readBytes(working))
    const equal = items.filter(({ node, snapshot }) => node.kind === 'version' && snapshot === hash)
    for (const { node } of equal) addMark(node, 'info', 'working file')
    return equal.length > 0 ? [] : [`No version equals the working file, ${working}: it has unrecorded changes.`]
  } catch (error) {
    return [`The working file was not compared. ${messageOf(error)}`]
  }
}
