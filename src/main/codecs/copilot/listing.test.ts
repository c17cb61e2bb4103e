import { dirname } from 'node:path'
import { expect, test, vi } from 'vitest'
import { append, libraryOf, titlesOf } from '../../library/testing/libraries.ts'
import { scratchFolder } from '../../testing/environment.ts'
import { outlineOf } from './outline.ts'
import { event, header, ofAgent, prompt, reply, step, writeSession } from './testing/sessions.ts'

vi.mock('./outline.ts', { spy: true })

const subagent = (id) => [
  ...step(`start-${id}`, ['task', { description: `Task ${id}` }]),
  ...ofAgent(id, event('subagent.started', { toolCallId: `start-${id}-0` }), prompt(`p-${id}`), reply(`r-${id}`)),
]

test('a later listing searches a log for subagents only if it has changed', async () => {
  const log = writeSession([header(), prompt('p', 'Session'), subagent('a')])
  const home = scratchFolder()
  const list = async () => titlesOf((await libraryOf([dirname(dirname(log))], { home })).shown)
  expect(await list()).toEqual(['Session', 'Task a'])
  expect(outlineOf).toHaveBeenCalled()

  outlineOf.mockClear()
  expect(await list()).toEqual(['Session', 'Task a'])
  expect(outlineOf).not.toHaveBeenCalled()

  append(log, ...subagent('b'))
  expect(await list()).toEqual(['Session', 'Task a', 'Task b'])
})
