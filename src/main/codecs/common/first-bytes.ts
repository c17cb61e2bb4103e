import { basename } from 'node:path'
import type { Place } from '../codec.ts'
import { readAt, withFile } from './files.ts'

// No `.json`: that is where tools keep credentials.
const RENAMED = /^[^.]+$|\.(jsonl|ndjson|\w*bundle)\b|\.(txt|log|bak|old|orig|bin|dat)$/i

/** Whether a file's name leaves room for it to be a renamed record file. Spares a search from opening every file. */
export function worthSniffing({ path, chosen }: Place): boolean {
  return chosen || RENAMED.test(basename(path))
}

/** Empty for what is not a readable regular file. */
export function firstBytes(path: string, most: number): Buffer {
  try {
    return withFile(path, (file) => readAt(file, 0, Math.min(most, file.stats.size)))
  } catch {
    return Buffer.alloc(0)
  }
}
