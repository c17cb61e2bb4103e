import { join } from 'node:path'
import { callKey } from '../../files/call-key.ts'
import { isWithin } from '../../io/files.ts'
import type { Host } from '../../io/host.ts'
import { arr, isObject, obj, str } from '../../storage/shape.ts'
import { APPROVAL, INPUT } from '../session-state.ts'
import { type HookEvent, type Tool, WAIT_SECONDS } from './tool.ts'

/** `invoke_agent` is listed because a subagent's calls trigger their own hooks. Any tool not listed here may write. */
const CANNOT_WRITE =
  'read_file|read_many_files|list_directory|glob|grep_search|search_file_content|google_web_search|web_fetch|write_todos|get_internal_docs|activate_skill|ask_user|update_topic|invoke_agent|complete_task'
const WRITERS = `^(?!(${CANNOT_WRITE})$)`

/** An event without a snapshot only says that the agent waits. */
const EVENTS: Record<string, [HookEvent['event'] | null, matcher?: string]> = {
  BeforeAgent: ['prompt'],
  BeforeTool: ['before', WRITERS],
  AfterTool: ['after', WRITERS],
  AfterAgent: ['stop'],
  SessionEnd: ['stop'],
  Notification: [null],
}

const SANDBOX =
  'Gemini CLI’s sandbox keeps the hooks from saving snapshots. To record a sandboxed session, start it with `backtrail record run -- gemini`.'

/** `$GEMINI_SANDBOX` overrides `tools.sandbox`, which is a switch, a program's name, or an object with `enabled`. */
function usesSandbox({ env }: Host, setting: unknown): boolean {
  const variable = env.GEMINI_SANDBOX?.trim().toLowerCase()
  if (variable) return variable !== '0' && variable !== 'false'
  return Boolean(isObject(setting) ? setting.enabled : setting)
}

/** `GEMINI_CLI_HOME` replaces the home folder, not the `.gemini` folder. */
const homeOf = ({ env, home }: Host): string => join(env.GEMINI_CLI_HOME || home, '.gemini')

/** The sandbox on macOS allows no writes to `.gemini`, so Gemini CLI stores those sessions, and only those, here. */
const sandboxHomeOf = (host: Host): string => join(homeOf(host), '..', '.cache', '.gemini')

export const gemini: Tool = {
  source: 'gemini',
  leastWaitSeconds: 10,
  homes: (host) => [homeOf(host), sandboxHomeOf(host)],
  /**
   * The hooks run inside the sandbox, so the agent's commands could write wherever the hooks can. Backtrail's folder
   * holds the undo data and the script that other agents run outside any sandbox, so it is never opened to this one.
   */
  whyNeverRecorded: (host, path) =>
    host.platform === 'darwin' && isWithin(sandboxHomeOf(host), path)
      ? `The session ran in the macOS sandbox. ${SANDBOX}`
      : undefined,
  /** Gemini CLI gives its hooks no call id, so a key is derived from the tool's name and input. */
  eventOf(input) {
    const [event] = EVENTS[String(input.hook_event_name)] ?? []
    const session = str(input.session_id)
    const project = str(input.cwd)
    const call = 'tool_name' in input ? callKey(input.tool_name, input.tool_input) : undefined
    if (!event || !session || !project) return null
    return { event, session, project, call, ...(input.hook_event_name === 'SessionEnd' && { endsSession: true }) }
  },
  program: {
    name: /^gemini$/,
    script: /[\\/](gemini(\.js)?"?( |$)|@google[\\/]gemini-cli[\\/])/,
    asksApproval: true,
    sandbox: /^\S*(docker|podman) run .*gemini/,
  },
  waitOf(input) {
    const session = input.notification_type === 'ToolPermission' && str(input.session_id)
    const waitingFor = obj(input.details).type === 'ask_user' ? INPUT : APPROVAL
    return session ? { session, state: 'waiting', waitingFor } : null
  },
  async installation(host, launcher) {
    const { hooksInJson, settingsAt } = await import('./json-hooks.ts')
    const { posixCommand, powerShellCommand } = await import('./hook-commands.ts')
    const isWindows = host.platform === 'win32'
    const command = (isWindows ? powerShellCommand : posixCommand)(launcher, 'gemini', WAIT_SECONDS)
    const hook = { type: 'command', name: 'Backtrail', command, timeout: WAIT_SECONDS * 1000 }
    const groups = Object.entries(EVENTS).map(([name, [, matcher]]) => [name, { matcher, hooks: [hook] }])
    const path = join(homeOf(host), 'settings.json')
    const isSandboxed = usesSandbox(host, obj(settingsAt(path).tools).sandbox)
    return {
      ...hooksInJson(path, launcher, Object.fromEntries(groups)),
      notes: ['Gemini CLI runs hooks only in the folders that you have trusted.', ...(isSandboxed ? [SANDBOX] : [])],
      whyDisabled(project) {
        const files = project === null ? [path] : [join(project, '.gemini', 'settings.json'), path]
        const disabling = files.find((file) => {
          const { enabled, disabled } = obj(settingsAt(file).hooksConfig)
          return enabled === false || arr(disabled).includes(hook.name)
        })
        return disabling && `hooksConfig in ${disabling} keeps the hooks from running.`
      },
      likelyCause: isSandboxed
        ? SANDBOX
        : `The folder was probably not trusted in Gemini CLI, or it ran with --sandbox. ${SANDBOX}`,
    }
  },
}
