// Which files one call changed, by its evidence alone.
import { type FileEvent, RISK } from '../../../files/events.ts'
import type { FileEdit } from '../../../history/digest/digest.ts'

export type Effect = Pick<FileEdit, 'path' | 'change' | 'unsure' | 'mayBeFolder'>

/** A file that was written counts as modified unless the call itself shows that it was not there. */
export function effectsOf(events: readonly FileEvent[]): Effect[] {
  const effects = new Map<string, Effect>()
  const absent = new Set<string>()
  for (const each of events) {
    const { type, path } = each
    const earlier = effects.get(path)
    if (type === 'content' && each.content === 'absent') {
      if (earlier) effects.set(path, { path, change: 'deleted' })
      absent.add(path)
    } else if (type === 'change') {
      effects.set(path, { path, change: absent.has(path) ? 'added' : 'modified' })
    } else if (type === 'removal') {
      effects.set(path, { path, change: 'deleted', mayBeFolder: !each.isFile })
    } else if (type === 'possible-write' && each.transfer?.isFileName && each.transfer.targetIs) {
      const destination = each.transfer.targetIs === 'file' ? each.transfer.target : path
      effects.set(destination, { path: destination, change: 'modified' })
    } else if (type === 'possible-write' && each.risk === RISK.likely && path && each.suffix === undefined) {
      if (!earlier || earlier.change === 'deleted')
        effects.set(path, { path, change: 'modified', unsure: true, mayBeFolder: !each.isFile })
    }
  }
  return [...effects.values()]
}
