import { afterEach, expect, test, vi } from 'vitest'
import { mapPaced, pacer } from './pacing.ts'

afterEach(() => vi.useRealTimers())

test('other work runs once a time slice is used up, however many pieces of work used it', async () => {
  vi.useFakeTimers({ toFake: ['performance'] })
  await pacer()()
  let ran = false
  setImmediate(() => {
    ran = true
  })
  const spend = (cost) => {
    vi.advanceTimersByTime(cost)
    return ran
  }
  const seen = [...(await mapPaced([3, 3], spend)), ...(await mapPaced([3, 3, 3], spend))]
  expect(seen).toEqual([false, false, false, false, true])
})

test('cancelled work stops at its next pause', async () => {
  await expect(pacer(AbortSignal.abort(new Error('closed')))()).rejects.toThrow('closed')
})
