import { setTimeout } from 'node:timers/promises'
import { expect, onTestFinished, test, vi } from 'vitest'
import { countInput, newInputCounter, pausingOnInput } from './input-pause.ts'

test('a job pauses once for the inputs made while it runs, and not for earlier or later ones', async () => {
  const wait = vi.spyOn(Atomics, 'wait')
  onTestFinished(() => wait.mockRestore())
  const inputs = newInputCounter()
  countInput(inputs)
  const result = await pausingOnInput(inputs, async () => {
    await setTimeout(30)
    expect(wait).not.toHaveBeenCalled()
    countInput(inputs)
    countInput(inputs)
    await expect.poll(() => wait.mock.results).toEqual([{ type: 'return', value: 'timed-out' }])
    return 'done'
  })
  countInput(inputs)
  await setTimeout(30)
  expect(result).toBe('done')
  expect(wait).toHaveBeenCalledOnce()
})
