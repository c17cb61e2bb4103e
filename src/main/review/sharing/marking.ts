// Marks the ignored files in a list, so that the window can fold them.
import type { FileHistory } from '../../files/file-history.ts'
import type { Host } from '../../io/host.ts'
import { mapPaced } from '../../io/pacing.ts'
import { throttle } from '../../io/throttle.ts'
import { SharingRule } from './rule.ts'

/** The window asks at each move of the cursor. A patch, an export or a bundle always reads the rules afresh. */
const REUSED_MS = 5000

const rules = new WeakMap<FileHistory, () => Promise<SharingRule>>()

export async function withIgnoredMarked<File extends { path: string; from?: string; isIgnored?: boolean }>(
  files: File[],
  history: FileHistory,
  host: Host,
): Promise<File[]> {
  if (files.length === 0) return files
  const currentRule = rules.get(history) ?? throttle(REUSED_MS, () => SharingRule.of(history, host))
  rules.set(history, currentRule)
  const rule = await currentRule()
  return mapPaced(files, (file) =>
    rule.isIgnored(file.path) || rule.isIgnored(file.from ?? file.path) ? { ...file, isIgnored: true } : file,
  )
}
