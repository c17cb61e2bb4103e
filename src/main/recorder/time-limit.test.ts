import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { put } from '../codecs/claude-code/testing/transcripts.ts'
import { newUser } from '../testing/command.ts'
import { deadlineOf, wasStarved } from './time-limit.ts'

const used = (elapsedMs, processorMs = 100) => ({ elapsedMs, processorMs })

test.each([
  ['an idle machine', 90, 30_000, 4000],
  ['a busy one', 300, 30_000, 4000],
  ['a loaded one', 2000, 30_000, 20_000],
  ['an agent that waits less', 2000, 10_000, 8000],
])('the deadline on %s', (_, elapsedMs, agentWaitsMs, deadline) => {
  expect(deadlineOf(used(elapsedMs), agentWaitsMs)).toBe(deadline)
})

test('a hook was starved only if neither a large project nor a slow disk explains its time', () => {
  expect(wasStarved(used(6000), used(8000, 130))).toBe(true)
  expect(wasStarved(used(800), used(8000, 1000))).toBe(false)
  expect(wasStarved(used(100), used(4000, 130))).toBe(false)
})

test('a hook whose start took over five seconds still takes its snapshot, unless its agent has gone on', async () => {
  const user = newUser()
  const project = join(user.folder, 'project')
  put(join(project, 'file'), 'content')
  const lateClock = put(
    join(user.folder, 'late.cjs'),
    'const now = performance.now(); performance.now = () => now + 6000',
  )
  const hookFile = join(import.meta.dirname, '../../../out/main/hook.js')
  const hook = (input, ...job) =>
    spawnSync(process.execPath, ['-r', lateClock, hookFile, user.state, ...job], {
      input: JSON.stringify(input),
      env: { HOME: user.home, ELECTRON_RUN_AS_NODE: '1' },
    })
  hook({ hook_event_name: 'PreToolUse', session_id: 's', cwd: project }, 'claude-code', '30')
  fs.writeFileSync(join(project, 'file'), 'written by the call')
  hook({ event: 'before', session: 's', project }, 'opencode')
  const [claudeCode, , opencode] = (await user.json('record', 'status')).tools
  expect(claudeCode).toMatchObject({ lastWorked: expect.any(Number), lastGap: null })
  expect(opencode).toMatchObject({ lastWorked: null, lastGap: { project } })
})
