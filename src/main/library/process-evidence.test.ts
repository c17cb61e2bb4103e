// The cases that need processes which a test cannot start: reused pids, servers with clients, and Windows.
import { expect, test } from 'vitest'
import { ProcessTable, parseWindowsProcesses } from '../io/process-table.ts'
import { TOOLS } from '../recorder/tools/index.ts'
import { isProgram } from '../recorder/tools/program.ts'
import { livenessOf } from './liveness.ts'
import { EvidenceReader } from './process-evidence.ts'

const NOW = Date.UTC(2026, 0, 1, 12)
const WRITTEN = NOW - 600_000
const ID = '01a2b1a8-0000-7000-8000-000000000001'
const programOf = (source) => TOOLS.find((tool) => tool.source === source)?.program

function running(pid, command, more = {}) {
  const name = command.split(' ')[0]
  return { pid, parent: 1, name, command, start: '5', startedAt: WRITTEN - 60_000, tty: null, cwd: '/shop', ...more }
}

function stateOf(source, all, { hooked, latest = {}, sessions = 1, hasDetails = true } = {}) {
  const summary = { id: ID, status: 'interrupted', updatedAt: WRITTEN }
  const summarized = { summary, openEnded: true, latest: { calledAt: WRITTEN, approval: 'possible', ...latest } }
  const details = new Map(hasDetails ? all.map((each) => [each.pid, { variables: {}, ...each }]) : [])
  const subject = { summarized, program: programOf(source), session: ID, folder: '/shop', hooked, commandSeenAt: 0 }
  const snapshot = { time: NOW, table: new ProcessTable(all), details }
  const evidence = new EvidenceReader(snapshot, { ...subject, sessionsSince: () => sessions }).read()
  const { status, waitingFor, terminal, endedBy } = livenessOf(summarized, null, evidence, NOW)
  return [status, waitingFor, terminal, endedBy].filter(Boolean).join(', ')
}

test.each([
  ['codex', 'codex-x86_64-un', '/opt/codex-x86_64-unknown-linux-musl', true],
  ['codex', 'codex-linux-san', 'codex-linux-sandbox -- make', false],
  ['gemini', 'MainThread', 'node /usr/local/bin/gemini -m flash', true],
  ['gemini', 'node', String.raw`"C:\Program Files\node.exe" C:\npm\@google\gemini-cli\bundle\gemini.js`, true],
  ['gemini', 'vim', 'vim /usr/local/bin/gemini', false],
  ['opencode', '.opencode', '/usr/lib/.opencode', true],
  ['pi', 'node', 'pi', true],
  ['pi', 'node', 'node /lib/@earendil-works/pi-coding-agent/dist/bundle/cli.js', true],
  ['pi', 'node', 'node build.js ./pi', false],
])('%s: the process %s, run as %s', (source, name, command, expected) => {
  expect(isProgram(programOf(source), running(1, command, { name }))).toBe(expected)
})

test('a pid that another process has by now is not the hook’s process', () => {
  const hooked = { state: 'busy', time: WRITTEN - 1000, process: { pid: 9, start: '5' } }
  expect(stateOf('pi', [running(9, 'pi', { cwd: '/moved' })], { hooked })).toBe('running')
  expect(stateOf('pi', [running(9, 'pi', { start: '4' })], { hooked })).toBe('interrupted, exit')
})

test('the end of a turn holds until the next record', () => {
  const after = (time) => stateOf('pi', [running(9, 'pi')], { hooked: { state: 'idle', time } })
  expect([after(WRITTEN + 100), after(WRITTEN - 100)]).toEqual(['interrupted', 'running'])
})

test('a process that only resumed a killed thread does not run its turn', () => {
  const openFiles = [`/home/dev/.codex/thread-writer-locks/${ID}.lock`]
  const agent = running(9, 'codex', { openFiles, startedAt: WRITTEN - 5000 })
  expect(stateOf('codex', [agent], { latest: { time: WRITTEN - 60_000 } })).toBe('interrupted, silence')
})

test('Codex’s server has the terminal of the one client in the thread’s folder, and never its own', () => {
  const openFiles = [`/home/dev/.codex/thread-writer-locks/${ID}.lock`]
  const client = (pid, more) =>
    running(pid, 'codex', { parent: 2, tty: `pts/${pid}`, openFiles: [], variables: { TMUX_PANE: `%${pid}` }, ...more })
  const all = [
    running(2, 'tmux: server'),
    client(3, { cwd: '/blog' }),
    running(4, 'codex app-server --listen unix:// --managed-daemon', { parent: 3, openFiles, cwd: '/blog' }),
    running(8, 'codex-code-mode-host', { parent: 4, startedAt: WRITTEN + 100 }),
  ]
  expect(stateOf('codex', all)).toBe('running, approval')
  expect(stateOf('codex', [...all, client(5)])).toBe('running, approval, tmux pane %5 (pts/5)')
  expect(stateOf('codex', [...all, client(5)], { sessions: 2 })).toBe('running, approval')
  expect(stateOf('codex', [...all, client(5), client(6)])).toBe('running, approval')
})

test('a pause is no wait after a declined call, in a container, or once the hook’s call has been answered', () => {
  const agent = running(9, 'gemini', { tty: 'ttys004' })
  const container = running(10, 'docker run -i gemini-cli/sandbox', { parent: 9 })
  expect(stateOf('gemini', [agent])).toBe('running, approval, terminal ttys004')
  expect(stateOf('gemini', [agent, container])).toBe('running')
  const latest = { calledAt: undefined, approval: undefined }
  expect(stateOf('gemini', [agent], { latest, hooked: { state: 'waiting', time: WRITTEN - 9000 } })).toBe('running')
  expect(stateOf('opencode', [running(9, 'opencode')], { latest: { ...latest, wasDeclined: true } })).toBe(
    'interrupted, silence',
  )
})

test('on Windows, which tells no folders, only a hook says whose session a process runs', () => {
  const start = '2026-01-01T11:00:00.1234567Z'
  const all = parseWindowsProcesses(
    `\ufeff4\t0\t${start}\tSystem\t\r\n20\t4\t${start}\tWindowsTerminal.exe\twt\r\n30\t20\t${start}\tcodex.exe\t"C:\\a b\\codex.exe"\r\n`,
  )
  const hooked = { state: 'waiting', waitingFor: 'approval', time: WRITTEN + 100 }
  const on = (more, processes = all) => stateOf('codex', processes, { hasDetails: false, ...more })
  expect(on({})).toBe('unknown, silence')
  expect(on({}, all.slice(0, 2))).toBe('interrupted, silence')
  expect(on({ hooked })).toBe('running, approval')
  expect(on({ hooked: { ...hooked, process: { pid: 30, start } } })).toBe('running, approval, Windows Terminal')
  expect(on({ hooked: { ...hooked, process: { pid: 31, start } } })).toBe('interrupted, exit')
})
