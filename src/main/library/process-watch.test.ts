// Liveness from real processes, for the agents that keep no record of theirs.
import { spawnSync } from 'node:child_process'
import { symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest'
import { newThread } from '../codecs/codex/testing/threads.ts'
import * as gemini from '../codecs/gemini/testing/sessions.ts'
import * as pi from '../codecs/pi/testing/sessions.ts'
import { launcherPath } from '../recorder/launcher.ts'
import { newUser } from '../testing/command.ts'
import { scratchFolder } from '../testing/environment.ts'
import { needs } from '../testing/system.ts'
import { startAgent } from './testing/agents.ts'
import { hostIn, libraryOf, prompt, sessionId, write, writeSession } from './testing/libraries.ts'

const POLL = { timeout: 30_000, interval: 250 }
const stamped = (records, time = Date.now()) => records.flat().map((each) => ({ ...each, timestamp: new Date(time) }))
const describeEntry = ({ status, waitingFor, terminal, endedBy }) =>
  [status, waitingFor, terminal, endedBy].filter(Boolean).join(', ')

/** The state of each history by id, after `minutes` without another record. */
function statesIn(library, minutes = 10) {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + minutes * 60_000 })
  const states = Object.fromEntries(library.entries().map((entry) => [entry.id, describeEntry(entry)]))
  vi.useRealTimers()
  return states
}

/** Polls as the window's watcher does, and expects what the window has been told. */
const shownState = (library, id) =>
  expect.poll(async () => {
    await library.summarize()
    return describeEntry([...library.shown.values()].find((entry) => entry.id === id))
  }, POLL)

async function agentIn(...args) {
  const agent = await startAgent(...args)
  onTestFinished(() => agent.run('exit'))
  return agent
}

function piSession(home, id, cwd, { time = Date.now(), isFinished = false } = {}) {
  const last = isFinished ? pi.reply('done') : pi.step('step', ['bash', { command: 'make' }])
  return pi.homeOf(stamped([pi.header({ id, cwd }), pi.prompt('ask'), last], time), `--shop--/2026_${id}.jsonl`, home)
}

function codexCall(thread, input, settings = {}) {
  thread.prompt('Deploy it')
  thread.write('turn_context', { cwd: thread.cwd, approval_policy: 'on-request', ...settings })
  thread.write('response_item', { type: 'custom_tool_call', call_id: 'call', name: 'exec', input })
}

beforeEach(() => needs('/proc'))

// Linux's `ps` and `lsof` take the same options as those of macOS.
const PLATFORMS = spawnSync('lsof', ['-v']).error ? ['linux'] : ['linux', 'darwin']

describe.each(PLATFORMS)('as on %s', (platform) => {
  const open = (store) => libraryOf([store], { host: hostIn(scratchFolder(), {}, platform) })

  test('a quiet session runs for as long as its agent does, also behind a link', async () => {
    const folder = scratchFolder()
    const agent = await startAgent('pi', join(folder, 'café shop'))
    symlinkSync(join(folder, 'café shop'), join(folder, 'link'))
    const home = piSession(join(folder, '.pi/agent'), 'mine', join(folder, 'link'))
    piSession(home, 'elsewhere', folder)
    piSession(home, 'older', join(folder, 'link'), { time: Date.now() - 30_000 })
    const library = await open(home)
    const stopped = 'interrupted, silence'
    expect(statesIn(library)).toEqual({ mine: 'running', elsewhere: stopped, older: stopped })
    await agent.kill()
    await shownState(library, 'mine').toBe('interrupted, exit')
  })

  test('more sessions than processes in a folder are unknown, and another program is no evidence', async () => {
    const folder = scratchFolder()
    await Promise.all([agentIn('pi', folder), agentIn('pip', folder), agentIn('gemini', folder)])
    const home = piSession(join(folder, '.pi/agent'), 'open', folder)
    piSession(home, 'other', folder, { isFinished: true })
    expect(statesIn(await open(home))).toEqual({ open: 'unknown, silence', other: 'complete' })
    await agentIn('pi', folder)
    piSession(home, 'open', folder)
    expect(statesIn(await open(home)).open).toBe('running')
  })

  test('Codex runs the thread whose lock it holds, and waits until its command has a process', async () => {
    const thread = newThread({}, { now: Date.now })
    const killed = newThread({}, { now: Date.now, folder: thread.folder })
    const agent = await agentIn('codex', thread.cwd)
    await agent.holdOpen(write(join(thread.home, 'thread-writer-locks', `${thread.id}.lock`), ''))
    write(join(thread.home, 'thread-writer-locks', `${killed.id}.lock`), '')
    for (const each of [thread, killed]) codexCall(each, 'await tools.exec_command({ cmd: "make deploy" })')
    const library = await open(thread.home)
    await shownState(library, thread.id).toBe('running, approval')
    expect(statesIn(library)).toEqual({ [thread.id]: 'running, approval', [killed.id]: 'interrupted, silence' })
    await agent.startCommand()
    await shownState(library, thread.id).toBe('running')
  })
})

describe('on Linux', () => {
  test('Codex waits only where the user can be asked, whatever its other threads run', async () => {
    const folder = scratchFolder()
    const command = 'await tools.exec_command({ cmd: "make" })'
    const cases = [
      ['running, approval, tmux pane %7', command],
      ['running, approval, tmux pane %7', 'await tools.apply_patch(patch)'],
      ['running', command, { approval_policy: 'never' }],
      ['running', command, { approvals_reviewer: 'auto_review' }],
      ['running', `await tools.mcp__ci__wait({}); ${command}`],
    ]
    const agent = await agentIn('codex', folder, { pane: '%7' })
    const threads = cases.map(() => newThread({}, { now: Date.now, folder }))
    for (const [index, [, input, settings]] of cases.entries()) {
      await agent.run(`exec {file}<'${threads[index].path}'`)
      codexCall(threads[index], input, settings)
    }
    await agent.startCommand('CODEX_THREAD_ID=another')
    const library = await libraryOf([threads[0].home])
    for (const { id } of threads.slice(0, 2)) await shownState(library, id).toBe(cases[0][0])
    await setTimeout(1000)
    await library.summarize()
    const states = statesIn(library)
    expect(threads.map(({ id }) => states[id])).toEqual(cases.map(([state]) => state))
  })

  test('an agent that records its own process is found in its terminal too', async () => {
    const home = join(scratchFolder(), '.claude')
    const { pid } = await agentIn('claude', home, { pane: '%9' })
    writeSession(home, 1, [prompt('ask', 'Build it')])
    const record = { pid, sessionId: sessionId(1), startedAt: Date.now(), status: 'waiting' }
    write(join(home, 'sessions', `${pid}.json`), JSON.stringify(record))
    expect(statesIn(await libraryOf([home]))).toEqual({ [sessionId(1)]: 'running, input needed, tmux pane %9' })
  })

  test('hooks tell the sessions of one folder apart, and report a wait, a turn’s end and a kill', async () => {
    const user = newUser()
    await user.run('record', 'on', 'pi', '--yes')
    const project = join(user.folder, 'shop')
    const env = { HOME: user.home }
    const [first, second] = await Promise.all([
      startAgent('pi', project, { env }),
      agentIn('pi', project, { env, pane: '%2' }),
    ])
    const hook = (agent, session, event, more) =>
      agent.hook(launcherPath(user.state), 'pi', { event, session, project, ...more })
    await Promise.all([hook(first, 'first', 'prompt'), hook(second, 'second', 'prompt')])
    for (const id of ['first', 'second']) piSession(join(user.home, '.pi/agent'), id, project)
    const states = async () =>
      Object.fromEntries((await user.json('list')).map((each) => [each.id, describeEntry(each)]))

    await Promise.all([first.kill(), hook(second, 'second', 'asked', { isApproval: true })])
    expect(await states()).toEqual({ first: 'interrupted, exit', second: 'running, approval, tmux pane %2' })
    expect((await user.run('show', 'second')).out).toContain('waiting for: approval, in tmux pane %2')
    await hook(second, 'second', 'answered')
    expect((await states()).second).toBe('running')
    await hook(second, 'second', 'stop')
    expect((await states()).second).toBe('interrupted')
  })

  test.each(['codex', 'gemini'])('the hook of %s reports a wait that the records do not show', async (source) => {
    const user = newUser()
    await user.run('record', 'on', source, '--yes')
    const thread = newThread({}, { now: Date.now, folder: user.home })
    const agent = await agentIn(source, thread.cwd, { env: { HOME: user.home } })
    const session_id = source === 'codex' ? thread.id : gemini.ID
    if (source === 'codex') {
      await agent.holdOpen(thread.path)
      codexCall(thread, 'await tools.mcp__ci__deploy({})')
    } else {
      const asking = gemini.step('step', { id: 'call', name: 'write_file', args: {}, status: 'scheduled' })
      const records = stamped([gemini.header(), gemini.prompt('ask'), asking])
      write(join(user.home, '.gemini/tmp/shop/.project_root'), thread.cwd)
      write(join(user.home, '.gemini/tmp', gemini.SESSION), gemini.lines(records))
    }
    const event = { codex: { hook_event_name: 'PermissionRequest' }, gemini: { notification_type: 'ToolPermission' } }
    await agent.hook(launcherPath(user.state), source, { session_id, cwd: thread.cwd, ...event[source] })
    await expect.poll(async () => describeEntry(await user.json('show', session_id)), POLL).toBe('running, approval')
  })
})
