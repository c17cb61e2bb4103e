import { setTimeout } from 'node:timers/promises'
import { expect, onTestFinished, test, vi } from 'vitest'
import { countMove, givingWayTo, newMoveCounter } from './giving-way.ts'

test('a job pauses once for the moves made while it runs, and not for earlier or later ones', async () => {
  const wait = vi.spyOn(Atomics, 'wait')
  onTestFinished(() => wait.mockRestore())
  const moves = newMoveCounter()
  countMove(moves)
  const result = await givingWayTo(moves, async () => {
    await setTimeout(30)
    expect(wait).not.toHaveBeenCalled()
    countMove(moves)
    countMove(moves)
    await expect.poll(() => wait.mock.results).toEqual([{ type: 'return', value: 'timed-out' }])
    return 'done'
  })
  countMove(moves)
  await setTimeout(30)
  expect(result).toBe('done')
  expect(wait).toHaveBeenCalledOnce()
})
