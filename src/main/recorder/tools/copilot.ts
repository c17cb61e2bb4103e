import { join } from 'node:path'
import { Refusal } from '../../../shared/errors.ts'
import { callKey } from '../../files/call-key.ts'
import type { Host } from '../../io/host.ts'
import { parseJson } from '../../storage/json.ts'
import { arr, isObject, type Json, obj, str } from '../../storage/shape.ts'
import { type HookEvent, type Tool, WAIT_SECONDS } from './tool.ts'

/** `task` is listed because a subagent's calls trigger their own hooks. Any tool not listed here may write. */
const CANNOT_WRITE =
  'view|grep|rg|glob|task|task_complete|read_agent|write_agent|list_agents|list_bash|list_powershell|ask_user|exit_plan_mode|report_intent|update_todo|skill|sql|session_store_sql|store_memory|web_fetch|web_search|fetch_copilot_cli_documentation'
/** A matcher must match the whole name. */
const WRITERS = `^(?!(${CANNOT_WRITE})$).*`

const MATCHERS: Record<string, string | undefined> = {
  userPromptSubmitted: undefined,
  preToolUse: WRITERS,
  postToolUse: WRITERS,
  postToolUseFailure: WRITERS,
  agentStop: undefined,
  sessionEnd: undefined,
}

/** Versions 1.0.57 to 1.0.66 deny a call whose hook times out, so they wait well past the hook's own limit. */
const TIMEOUT_SECONDS = 2 * WAIT_SECONDS

const homeOf = ({ env, home }: Host): string => env.COPILOT_HOME || join(home, '.copilot')

/** A hook's input does not name its event, but each event has a field of its own. */
function eventIn(input: Json): HookEvent['event'] | undefined {
  if ('toolName' in input) return 'toolResult' in input || 'error' in input ? 'after' : 'before'
  if ('prompt' in input) return 'prompt'
  return 'stopReason' in input || 'reason' in input ? 'stop' : undefined
}

/** Older versions pass the arguments as JSON text. Those of `apply_patch` are plain text in all. */
function argumentsIn({ toolArgs }: Json): unknown {
  const parsed = typeof toolArgs === 'string' ? parseJson(toolArgs).value : undefined
  return isObject(parsed) ? parsed : toolArgs
}

export const copilot: Tool = {
  source: 'copilot',
  leastWaitSeconds: WAIT_SECONDS,
  homes: (host) => [homeOf(host)],
  /** Copilot CLI gives its hooks no call id, so a key is derived from the tool's name and input. */
  eventOf(input) {
    const event = eventIn(input)
    const session = str(input.sessionId)
    const project = str(input.cwd)
    if (!event || !session || !project) return null
    if (!('toolName' in input)) return { event, session, project, ...('reason' in input && { endsSession: true }) }
    const given = argumentsIn(input)
    const request = { tool_name: input.toolName, tool_input: typeof given === 'string' ? { input: given } : given }
    return { event, session, project, call: callKey(input.toolName, given), request }
  },
  async installation(host, launcher) {
    const { LAUNCHER_NAME } = await import('../launcher.ts')
    const { namesLauncher, posixCommand, powerShellCommand, powerShellThroughSh } = await import('./hook-commands.ts')
    const forPowerShell = host.platform === 'win32' ? powerShellCommand : powerShellThroughSh
    // A hook that fails denies the call. Both commands succeed even if the launcher is missing.
    const hook = {
      type: 'command',
      bash: posixCommand(launcher, 'copilot', WAIT_SECONDS),
      powershell: forPowerShell(launcher, 'copilot', WAIT_SECONDS),
      timeoutSec: TIMEOUT_SECONDS,
    }
    const hooks = Object.fromEntries(Object.entries(MATCHERS).map(([name, matcher]) => [name, [{ matcher, ...hook }]]))
    const path = join(homeOf(host), 'hooks', 'backtrail-recorder.json')
    const commandsIn = (text: string): string[] =>
      Object.values(obj(obj(parseJson(Buffer.from(text)).value).hooks))
        .flatMap(arr)
        .map((each) => String(obj(each).bash))
    const isOurs = (text: string): boolean =>
      text.includes(LAUNCHER_NAME) && commandsIn(text).every((command) => command.includes(LAUNCHER_NAME))
    function refuseOthers(text: string | null): void {
      if (text?.trim() && !isOurs(text)) throw new Refusal(`${path} has hooks that Backtrail did not write.`)
    }
    return {
      path,
      add(text) {
        refuseOthers(text)
        return `${JSON.stringify({ version: 1, hooks }, null, 2)}\n`
      },
      remove(text) {
        if (!text.includes(LAUNCHER_NAME)) return text
        refuseOthers(text)
        return null
      },
      runsLauncher: (text) => commandsIn(text).some((command) => namesLauncher(command, launcher)),
      notes: ['A Copilot CLI that is already running needs a restart.'],
      likelyCause:
        'Copilot CLI was probably started before the recorder was on, or with disableAllHooks or a policy that leaves the hooks out.',
    }
  },
}
