import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { throttle } from './throttle.ts'

beforeEach(() => vi.useFakeTimers({ toFake: ['performance'] }))
afterEach(() => vi.useRealTimers())

test('the last result is reused until the interval has passed', () => {
  const echo = throttle(1000, (value) => value)
  expect(echo('first')).toBe('first')
  vi.advanceTimersByTime(999)
  expect(echo('second')).toBe('first')
  vi.advanceTimersByTime(1)
  expect(echo('third')).toBe('third')
})

test('a run that failed is tried again within the interval', async () => {
  const read = throttle(1000, vi.fn().mockRejectedValueOnce(new Error('busy')).mockResolvedValue('read'))
  await expect(read()).rejects.toThrow('busy')
  expect(await read()).toBe('read')
})
