import { join } from 'node:path'
import type { Host } from '../../io/host.ts'
import { eventOfScript, HEADING, scriptAt, waitOfScript } from './own-script.ts'
import { type Tool, WAIT_SECONDS } from './tool.ts'

/** The extension runs in pi's own process, where a handler that throws would block the tool call. */
const extensionFor = (launcher: string, spawnLauncher: string): string => `${HEADING}
import { spawn } from 'node:child_process'

const LAUNCHER = ${JSON.stringify(launcher)}
const CANNOT_WRITE = ['read', 'grep', 'find', 'ls']

function record(event, context, more) {
  return new Promise((done) => {
    const input = { event, ...more, session: context.sessionManager.getSessionId(), project: context.cwd }
    const child = ${spawnLauncher}
    const end = () => done()
    setTimeout(end, ${WAIT_SECONDS * 1000}).unref()
    child.on('error', end).on('exit', end)
    child.stdin.on('error', () => {}).end(JSON.stringify(input))
  }).catch(() => {})
}

export default function (pi) {
  const running = new Set()
  const after = ({ toolCallId }, context) =>
    running.delete(toolCallId) ? record('after', context, { call: toolCallId }) : undefined
  pi.on('before_agent_start', (_, context) => record('prompt', context))
  pi.on('tool_call', ({ toolName, toolCallId, parentToolCallId, input }, context) => {
    if (parentToolCallId || CANNOT_WRITE.includes(toolName)) return undefined
    running.add(toolCallId)
    return record('before', context, { call: toolCallId, tool_name: toolName, tool_input: input })
  })
  pi.on('tool_result', after)
  // A call that another extension blocks has no result.
  pi.on('tool_execution_end', after)
  // pi does not wait for these two handlers, so they are queued to keep their order.
  let queue = Promise.resolve()
  const enqueue = (event, context, more) => void (queue = queue.then(() => record(event, context, more)))
  pi.on('ui_prompt_start', ({ kind }, context) => enqueue('asked', context, { isApproval: kind === 'confirm' }))
  pi.on('ui_prompt_end', (_, context) => enqueue('answered', context))
  pi.on('agent_end', (_, context) => queue.then(() => record('stop', context)))
  pi.on('session_shutdown', (_, context) => record('stop', context, { endsSession: true }))
}
`

function homesOf({ env, home }: Host): [string, ...string[]] {
  const expanded = (path: string): string => path.replace(/^~(?=[\\/]|$)/, () => home)
  const { PI_CODING_AGENT_DIR: own, PI_CODING_AGENT_SESSION_DIR: flat } = env
  return [own ? expanded(own) : join(home, '.pi', 'agent'), ...(flat ? [expanded(flat)] : [])]
}

export const pi: Tool = {
  source: 'pi',
  leastWaitSeconds: 10,
  homes: homesOf,
  eventOf: eventOfScript,
  program: { name: /^pi$/, script: /^pi( |$)|[\\/](\.?bin[\\/]pi( |$)|pi-coding-agent[\\/]dist[\\/])/ },
  waitOf: waitOfScript,
  async installation(host, launcher) {
    const { spawnCode } = await import('./hook-commands.ts')
    const options = "{ stdio: ['pipe', 'ignore', 'ignore'], windowsHide: true }"
    const path = join(homesOf(host)[0], 'extensions', 'backtrail-recorder.js')
    return {
      ...scriptAt(path, launcher, extensionFor(launcher, spawnCode(host.platform, launcher, 'pi', options))),
      likelyCause: 'pi was probably started before the recorder was on, without extensions, or in a sandbox.',
      notes: ['If pi is already running, type /reload in it.'],
    }
  },
}
