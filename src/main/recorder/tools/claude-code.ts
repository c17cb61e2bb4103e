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
    const { hooksInJson, posixCommand } = await import('./json-hooks.ts')
    const hook = {
      type: 'command',
      command: posixCommand(launcher, 'claude-code', WAIT_SECONDS),
      timeout: WAIT_SECONDS,
    }
    const groups = Object.entries(EVENTS).map(([name, [, matcher]]) => [name, { matcher, hooks: [hook] }])
    return {
      ...hooksInJson(join(homeOf(host), 'settings.json'), launcher, Object.fromEntries(groups)),
      notes: (text) =>
        /"disableAllHooks"\s*:\s*true/.test(text) ? ['Its setting disableAllHooks keeps the hooks from running.'] : [],
    }
  },
}
