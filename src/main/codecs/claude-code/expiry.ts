// When Claude Code's clean-up will take a transcript. It goes by the file's time, so one that is put back starts anew.
import { join } from 'node:path'
import { LRUCache } from 'lru-cache'
import { DAY_MS } from '../../../shared/format.ts'
import { statOf } from '../../io/files.ts'
import { num } from '../../storage/shape.ts'
import { readToolSettings } from '../../storage/tool-settings.ts'
import type { Aged, Expiry } from '../codec.ts'
import { surroundingsOf } from './layout.ts'

const USUAL_DAYS = 30

export function expiriesOf(histories: readonly Aged[]): (Expiry | null)[] {
  const days = new LRUCache<string, number>({
    max: 16,
    memoMethod: (home) => num(readToolSettings(join(home, 'settings.json')).cleanupPeriodDays) ?? USUAL_DAYS,
  })
  return histories.map(({ ref: { path } }) => {
    const { home } = surroundingsOf(path)
    return home === null ? null : { time: (statOf(path)?.mtimeMs ?? Date.now()) + days.memo(home) * DAY_MS }
  })
}
