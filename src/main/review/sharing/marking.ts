// Marks the ignored files in a list of changes, so that the window can fold their diffs.
import type { ChangeList } from '../../../shared/changes.ts'
import type { FileHistory } from '../../files/file-history.ts'
import type { Host } from '../../io/host.ts'
import { mapPaced } from '../../io/pacing.ts'
import { throttle } from '../../io/throttle.ts'
import { SharingRule } from './rule.ts'

/** The window asks at each move of the cursor. A patch, an export or a bundle always reads the rules afresh. */
const REUSED_MS = 5000

const rules = new WeakMap<FileHistory, () => Promise<SharingRule>>()

export async function withIgnoredMarked(list: ChangeList, history: FileHistory, host: Host): Promise<ChangeList> {
  if (list.files.length === 0) return list
  const currentRule = rules.get(history) ?? throttle(REUSED_MS, () => SharingRule.of(history, host))
  rules.set(history, currentRule)
  const rule = await currentRule()
  const files = await mapPaced(list.files, (file) =>
    rule.isIgnored(file.path) || rule.isIgnored(file.from ?? file.path) ? { ...file, isIgnored: true } : file,
  )
  return { ...list, files }
}
