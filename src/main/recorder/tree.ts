// The listing of a recorded folder, which is stored as one object, like a tree in git.
import { LEFT_OUT_OF_BUNDLE } from '../../shared/keeping.ts'
import type { Objects } from '../vault/objects.ts'

export const LEFT_OUT = {
  ignored: 'Git-ignored folders are not recorded.',
  private: 'Git-ignored files over 1 MB are not recorded.',
  large: 'Files over 10 MB are not recorded.',
  unreadable: 'The recorder could not read this path.',
  changing: 'The file kept changing while it was read, so it is not recorded.',
  foreign: 'Other worktrees and the agents’ own folders are not recorded.',
  git: 'Git’s own data is not recorded.',
  rebuildable: 'Files that can be rebuilt are not recorded.',
  credentials: 'This path may contain credentials, so it is not recorded.',
  'over limit':
    'The recorder reached its limit for one tool call (10,000 files and folders, 100 MB or 2 seconds) before this path.',
  'out of reach': 'This path contains the home folder or is on another drive, so it is not recorded.',
  unlisted: 'Only the files that a call named were recorded in this folder.',
  absent: 'This path did not exist.',
  ...LEFT_OUT_OF_BUNDLE,
} as const
export type Omission = keyof typeof LEFT_OUT

export type Item =
  /** An `ignored` file's content must stay on this machine. */
  | [name: string, kind: 'file' | 'ignored' | 'link', hash: string, mode: number]
  | [name: string, kind: 'folder', hash: string]
  /** `stamp` changes when the file does. */
  | [name: string, kind: 'file left out', why: Omission, stamp: string]
  /** An entry that was not looked into. It can also be a `.git` file, or an untracked file in an ignored folder. */
  | [name: string, kind: 'folder left out', why: Omission]

/** In a listing with this item, a name that is not listed may exist. One that does not is left out as `absent`. */
export const REST: Item = ['*', 'folder left out', 'unlisted']

/** Names one version of a file that is left out. */
export const stampKey = ([name, , , stamp]: Item): string => `${stamp} ${name}`

export const encodeFolder = (items: readonly Item[]): Buffer => Buffer.from(JSON.stringify(items))
export const decodeFolder = (bytes: Uint8Array): Item[] => JSON.parse(new TextDecoder().decode(bytes))

/** Calls `visit` for the folder `hash` and each object below it, skipping the folders in `seen`. */
export function walkTree(
  objects: Objects,
  hash: string,
  seen: Pick<Set<string>, 'has' | 'add'>,
  visit: (hash: string) => void,
): void {
  if (seen.has(hash)) return
  visit(hash)
  for (const [, kind, inner] of decodeFolder(objects.read(hash))) {
    if (kind === 'folder') walkTree(objects, inner, seen, visit)
    else if (kind === 'file' || kind === 'ignored' || kind === 'link') visit(inner)
  }
  seen.add(hash)
}
