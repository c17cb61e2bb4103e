// When Gemini CLI's clean-up will take a session. It goes by the time of the last update.
import { join } from 'node:path'
import { LRUCache } from 'lru-cache'
import { DAY_MS } from '../../../shared/format.ts'
import { obj, str } from '../../storage/shape.ts'
import { readToolSettings } from '../../storage/tool-settings.ts'
import type { Aged, Expiry } from '../codec.ts'
import { surroundingsOf } from './layout.ts'

const USUAL_AGE = '30d'
const DAYS_IN: Record<string, number> = { h: 1 / 24, d: 1, w: 7, m: 30 }

/** Infinite where the clean-up is off, as it also is with an age that the tool cannot read. */
function greatestAge(home: string): number {
  const { enabled, maxAge } = obj(obj(readToolSettings(join(home, 'settings.json')).general).sessionRetention)
  const [, count, unit = ''] = /^(\d+)([hdwm])$/.exec(str(maxAge) ?? USUAL_AGE) ?? []
  return (enabled !== false && Number(count) * (DAYS_IN[unit] ?? 0) * DAY_MS) || Infinity
}

export function expiriesOf(histories: readonly Aged[]): (Expiry | null)[] {
  const ages = new LRUCache<string, number>({ max: 16, memoMethod: greatestAge })
  return histories.map(({ ref, updatedAt }) => {
    const { home } = surroundingsOf(ref.path)
    return home === null ? null : { time: updatedAt + ages.memo(home) }
  })
}
