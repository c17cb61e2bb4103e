// What a bundle holds beside a history's own files: a part of the sender's own folder, in the same layout.
import { join } from 'node:path'
import { filesAt } from '../io/files.ts'
import type { Copied } from '../library/copies/copies.ts'
import { EXTRAS } from '../vault/copies/bundle.ts'
import type { Original } from './gathering.ts'

/** Stands for Backtrail's own folder. */
export const extrasFolder = ({ root }: Copied): string => join(root, EXTRAS)

export const extrasOf = ({ root }: Copied): Original[] =>
  filesAt(root, EXTRAS).map((path) => ({ path, isShared: true }))
