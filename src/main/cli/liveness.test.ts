import { once } from 'node:events'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { startProcess } from '../codecs/claude-code/testing/running.ts'
import { linesOf, prompt, put, SESSION, sessionOf, toolCall } from '../codecs/claude-code/testing/transcripts.ts'
import { newUser } from '../testing/command.ts'
import { needs } from '../testing/system.ts'

test('a record of a process counts only while that very process lives', async () => {
  needs('/proc')
  const user = newUser()
  const home = join(user.home, '.claude')
  const timestamp = new Date(Date.now() - 3.5 * 3_600_000).toISOString()
  const records = [prompt('ask', 'Build it'), toolCall('make', 'Bash', { command: 'make' })[0]].map((each) => ({
    ...each,
    timestamp,
  }))
  const { project } = sessionOf(records, { home })
  put(join(project, SESSION, 'subagents/agent-a1.jsonl'), linesOf(records).join(''))
  const agent = startProcess(home)
  const state = async () => {
    const { status, waitingFor, stop } = await user.json('show', SESSION)
    return [status, waitingFor ?? stop?.reason.split('.')[0], (await user.json('show', 'a1')).status]
  }
  agent.is('waiting', { waitingFor: 'permission prompt' })
  expect(await state()).toEqual(['running', 'permission prompt', 'running'])
  expect((await user.run('show', SESSION)).out).toContain('(running)')
  agent.is('busy', { procStart: '1' })
  expect(await state()).toEqual(['interrupted', 'Its process was killed or closed', 'interrupted'])
  agent.is('busy', { procStart: '1', pidDomain: 'linux::pid:[1]' })
  expect(await state()).toEqual(['interrupted', 'No activity for 3 hours', 'interrupted'])
  agent.is('busy', { startedAt: Date.now() })
  expect(await state()).toEqual(['running', undefined, 'interrupted'])
  agent.child.kill('SIGKILL')
  await once(agent.child, 'exit')
  expect(await state()).toEqual(['interrupted', 'Its process was killed or closed', 'interrupted'])
})

test('search is literal without --words, with or without the index', async () => {
  const user = newUser()
  sessionOf([prompt('a', 'the red fox, not "the dog"'), prompt('b', 'a fox that is red')], {
    home: join(user.home, '.claude'),
  })
  const nodesOf = async (...args) => (await user.json('search', ...args)).map(({ node }) => node).join()
  for (const _ of ['before', 'after']) {
    expect(
      await Promise.all([
        nodesOf('fox red'),
        nodesOf('--words', 'FOX red'),
        nodesOf('--words', 'is "red fox"'),
        nodesOf('--words', 'not "red fox'),
      ]),
    ).toEqual(['', 'a,b', '', 'a'])
    await user.run('index')
  }
})
