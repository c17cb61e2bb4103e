import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import * as pi from '../codecs/pi/testing/sessions.ts'
import { ProcessTable } from '../io/process-table.ts'
import { scratchFolder } from '../testing/environment.ts'
import { startAgent } from './testing/agents.ts'
import { libraryOf } from './testing/libraries.ts'

const POLL = { timeout: 30_000, interval: 250 }

test('an agent’s exit is noticed although one listing of the processes failed', async () => {
  const folder = scratchFolder()
  const cwd = join(folder, 'shop')
  const agent = await startAgent('pi', cwd)
  const records = [pi.header({ id: 'mine', cwd }), pi.prompt('ask'), pi.step('step', ['bash', { command: 'make' }])]
  const stamped = records.flat().map((record) => ({ ...record, timestamp: new Date() }))
  const library = await libraryOf([pi.homeOf(stamped, '--shop--/2026_mine.jsonl', join(folder, '.pi/agent'))])
  const read = vi.spyOn(ProcessTable, 'read').mockResolvedValueOnce(null)
  onTestFinished(() => read.mockRestore())
  const afterPoll = (get) => expect.poll(() => library.summarize().then(get), POLL)

  await afterPoll(() => read.mock.calls.length).toBeGreaterThan(0)
  await agent.kill()
  await afterPoll(() => library.entries()[0].endedBy).toBe('exit')
})
