import { afterEach, expect, test, vi } from 'vitest'
import { mapPaced, pacer } from './pacing.ts'

afterEach(() => vi.useRealTimers())

test('other work runs once a turn is used up, and not before', async () => {
  vi.useFakeTimers({ toFake: ['performance'] })
  let ran = false
  setImmediate(() => {
    ran = true
  })
  const seen = await mapPaced([1, 1, 100, 1], (cost) => {
    vi.advanceTimersByTime(cost)
    return ran
  })
  expect(seen).toEqual([false, false, false, true])
})

test('cancelled work stops at its next pause', async () => {
  await expect(pacer(AbortSignal.abort(new Error('closed')))()).rejects.toThrow('closed')
})
