import { join } from 'node:path'
import type { Host } from '../../io/host.ts'
import { str } from '../../storage/shape.ts'
import { type HookEvent, type Tool, WAIT_SECONDS } from './tool.ts'

/**
 * `Task` and `Agent` are listed because a subagent's calls trigger their own hooks. Any tool not listed here may write.
 */
const CANNOT_WRITE =
  'Read|Grep|Glob|LS|NotebookRead|WebFetch|WebSearch|ToolSearch|TodoWrite|TodoRead|Task|Agent|TaskCreate|TaskUpdate|TaskGet|TaskList|AskUserQuestion|EnterPlanMode|ExitPlanMode'
const WRITERS = `^(?!(${CANNOT_WRITE})$)`

const EVENTS: Record<string, [HookEvent['event'], matcher?: string]> = {
  UserPromptSubmit: ['prompt'],
  PreToolUse: ['before', WRITERS],
  PostToolUse: ['after', WRITERS],
  PostToolUseFailure: ['after', WRITERS],
  Stop: ['stop'],
  SessionEnd: ['stop'],
}

/** In order of precedence. Both override the user's settings. */
const PROJECT_SETTINGS = ['settings.local.json', 'settings.json']

const homeOf = ({ env, home }: Host): string => env.CLAUDE_CONFIG_DIR || join(home, '.claude')

export const claudeCode: Tool = {
  source: 'claude-code',
  leastWaitSeconds: 10,
  homes: (host) => [homeOf(host)],
  eventOf(input, { env }) {
    const [event] = EVENTS[String(input.hook_event_name)] ?? []
    const session = str(input.session_id)
    const cwd = str(input.cwd)
    if (!event || !session || !cwd) return null
    const project = env.CLAUDE_PROJECT_DIR || cwd
    if (input.hook_event_name === 'SessionEnd') return { event, session, project, cwd, endsSession: true }
    return { event, session, call: str(input.tool_use_id), project, cwd }
  },
  async installation(host, launcher) {
    const { hooksInJson, settingsAt } = await import('./json-hooks.ts')
    const { bashOrPowerShellCommand, posixCommand } = await import('./hook-commands.ts')
    // A hook can name its shell, but a release that ignores that would block every call with Bash's syntax error.
    const commandFor = host.platform === 'win32' ? bashOrPowerShellCommand : posixCommand
    const hook = {
      type: 'command',
      command: commandFor(launcher, 'claude-code', WAIT_SECONDS),
      timeout: WAIT_SECONDS,
    }
    const groups = Object.entries(EVENTS).map(([name, [, matcher]]) => [name, { matcher, hooks: [hook] }])
    const path = join(homeOf(host), 'settings.json')
    return {
      ...hooksInJson(path, launcher, Object.fromEntries(groups)),
      whyDisabled(project) {
        const ofProject = project === null ? [] : PROJECT_SETTINGS.map((name) => join(project, '.claude', name))
        const deciding = [...ofProject, path].find((file) => settingsAt(file).disableAllHooks !== undefined)
        const isDisabled = deciding !== undefined && settingsAt(deciding).disableAllHooks === true
        return isDisabled ? `disableAllHooks in ${deciding} keeps the hooks from running.` : undefined
      },
      likelyCause:
        'Claude Code probably ran in a sandbox that blocks the hooks, or with options or a policy that leave them out.',
    }
  },
}
