import { join } from 'node:path'
import { isWithin, readAt, statOf, toText, withFile } from '../../io/files.ts'
import type { Host } from '../../io/host.ts'
import { str } from '../../storage/shape.ts'
import { APPROVAL } from '../session-state.ts'
import type { HookEvent, Tool } from './tool.ts'

/**
 * The tools that may write files, listed because Codex's matchers cannot exclude names. Commands and patches run by a
 * script or a subagent trigger their own hooks.
 */
const WRITERS = '^(Bash|apply_patch|js_repl|mcp__.*)$'
/** Less than for other agents, because Codex skips a hook whose definition has changed until it is trusted again. */
const TIMEOUT = 10

/** Codex allows the hooks of an interrupt and of a session's end 3 s, and warns at every start if the timeout is longer. */
const EVENTS: Record<string, [HookEvent['event'] | null, timeout: number, matcher?: string]> = {
  UserPromptSubmit: ['prompt', TIMEOUT],
  PreToolUse: ['before', TIMEOUT, WRITERS],
  PermissionRequest: [null, TIMEOUT],
  PostToolUse: ['after', TIMEOUT, WRITERS],
  Stop: ['stop', TIMEOUT],
  Interrupt: ['stop', 3],
  SessionEnd: ['stop', 3],
}

const TRUST = 'Codex skips hooks until you trust them. If you have not, start it and type /hooks.'
const TURN_CONTEXT = '"type":"turn_context","payload":'
/** The path of a thread's lock or of one of its rollouts, whose first UUID is the thread's id. */
const THREAD_FILE = /(?:thread-writer-locks.|rollout-[\dT-]{19}-)([0-9a-f-]{36})[\w-]*\.(?:lock|jsonl)$/
const TAIL_BYTES = [2 ** 18, 2 ** 22, 2 ** 26]

const homeOf = ({ env, home }: Host): string => env.CODEX_HOME || join(home, '.codex')

/**
 * The working folder of the current turn. A tool call's hook is given only the call's own folder, which can be
 * anywhere.
 */
function turnFolderIn(rollout: string): string | undefined {
  const size = statOf(rollout)?.size ?? 0
  for (const most of size > 0 ? TAIL_BYTES : []) {
    const tail = withFile(rollout, (file) => readAt(file, Math.max(0, size - most), Math.min(size, most)))
    const end = tail.lastIndexOf('\n')
    const at = tail.subarray(0, Math.max(0, end)).lastIndexOf(TURN_CONTEXT)
    const cwd = at >= 0 && /"cwd":("(?:[^"\\]|\\.)*")/.exec(toText(tail.subarray(at, tail.indexOf('\n', at))))?.[1]
    if (cwd) return JSON.parse(cwd)
    if (most >= size) break
  }
  return undefined
}

export const codex: Tool = {
  source: 'codex',
  leastWaitSeconds: TIMEOUT,
  homes: (host) => [homeOf(host)],
  eventOf(input) {
    const [event] = EVENTS[String(input.hook_event_name)] ?? []
    const session = str(input.session_id)
    const cwd = str(input.cwd)
    // An ephemeral thread leaves no history to record for.
    const rollout = str(input.transcript_path)
    if (!event || !session || !cwd || !rollout) return null
    if (input.hook_event_name === 'SessionEnd') return { event, session, project: cwd, endsSession: true }
    // A subagent has the session id of its root agent, whose turn is still in progress.
    if (event === 'prompt' || event === 'stop') return input.agent_id ? null : { event, session, project: cwd }
    const project = turnFolderIn(rollout) ?? cwd
    // A patch that is run as a shell command appears in the history under that command's id.
    const call = str(input.parent_tool_use_id) ?? str(input.tool_use_id)
    return { event, session, call, project, cwd: isWithin(project, cwd) ? cwd : project }
  },
  program: {
    name: /^codex($|-x86_64|-aarch64)/,
    script: /[\\/]codex(\.js)?"?( |$)/,
    server: / app-server .*--listen (?!stdio)/,
    sessionOfOpenFile: (path) => THREAD_FILE.exec(path)?.[1],
    asksApproval: true,
    helper: /^codex-code-mode/,
    sessionVariable: 'CODEX_THREAD_ID',
  },
  waitOf(input) {
    const session = input.hook_event_name === 'PermissionRequest' && (str(input.agent_id) || str(input.session_id))
    return session ? { session, state: 'waiting', waitingFor: APPROVAL } : null
  },
  async installation(host, launcher) {
    const { hooksInJson } = await import('./json-hooks.ts')
    const { posixCommand, powerShellOrCmdCommand } = await import('./hook-commands.ts')
    const command = posixCommand(launcher, 'codex')
    const commandWindows = host.platform === 'win32' ? powerShellOrCmdCommand(launcher, 'codex') : undefined
    const groups = Object.entries(EVENTS).map(([name, [, timeout, matcher]]) => [
      name,
      { matcher, hooks: [{ type: 'command', command, commandWindows, timeout }] },
    ])
    return {
      ...hooksInJson(join(homeOf(host), 'hooks.json'), launcher, Object.fromEntries(groups)),
      notes: [TRUST],
      likelyCause:
        'The hooks were probably not trusted: start Codex and type /hooks. A sandbox around Codex can also block them.',
    }
  },
}
