import { expect, test } from 'vitest'
import { latestOnly } from './latest-only.ts'

test('of the jobs that wait, only the newest runs, and a failure does not block the next', async () => {
  const run = latestOnly()
  const ran = []
  await Promise.all([1, 2, 3].map((n) => run(async () => ran.push(n))))
  await expect(run(() => Promise.reject(new Error('failed')))).rejects.toThrow('failed')
  await run(async () => ran.push(4))
  expect(ran).toEqual([1, 3, 4])
})
