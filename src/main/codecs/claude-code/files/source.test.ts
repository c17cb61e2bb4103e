import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { openIn } from '../../../testing/fixtures.ts'
import { statesAt } from '../../../testing/states.ts'
import { claudeCode } from '../index.ts'
import { writeCall } from '../testing/file-calls.ts'
import { linesOf, prompt, put, SESSION, sessionOf, toolCall } from '../testing/transcripts.ts'
import { TranscriptReader } from './reader.ts'

test('a fault in the read of a subagent is not taken for a missing subagent', async () => {
  const { path, project } = sessionOf([prompt('ask', 'Go'), toolCall('spawn', 'Agent', {})])
  const base = join(project, SESSION, 'subagents/agent-child')
  put(`${base}.jsonl`, linesOf([prompt('task', 'Work'), writeCall('write', 'a', undefined, 'new\n')]).join(''))
  put(`${base}.meta.json`, JSON.stringify({ toolUseId: 'use-spawn' }))
  const history = await openIn(claudeCode, path, SESSION)

  const fault = new TypeError('It is a fault.')
  const { readOn } = TranscriptReader.prototype
  const spy = vi.spyOn(TranscriptReader.prototype, 'readOn').mockImplementation(function () {
    return this.file.path.startsWith(base) ? Promise.reject(fault) : readOn.call(this)
  })
  onTestFinished(() => spy.mockRestore())
  await expect(statesAt(history, 'spawn')).rejects.toBe(fault)

  spy.mockRestore()
  expect(await statesAt(history, 'spawn')).toEqual({ a: 'new\n' })
})
