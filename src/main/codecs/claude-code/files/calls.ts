// The file events of a tool call, by the kind of its tool.
import { type FileEvent, RISK } from '../../../files/events.ts'
import { shellEffects } from '../../../files/shell/effects.ts'
import { unknownToolEffects } from '../../../files/unknown-tool.ts'
import { resolvePath } from '../../../history/paths.ts'
import { type Json, str } from '../../../storage/shape.ts'
import { commandEvents } from './commands.ts'
import { EDITING_TOOLS, editEvents } from './edits.ts'
import { CURRENT_VERSION, type Exchange, isOlder, type Reload } from './exchange.ts'
import { readEvents } from './reads.ts'

const LEAVES_FILES =
  /^(Read|NotebookRead|Glob|Grep|LS|LSP|Todo\w+|Task\w*|Agent|SendMessage|Team\w+|Web\w+|AskUserQuestion|\w+PlanMode|ToolSearch|Skill|SlashCommand|BashOutput|Kill\w+|\w+Worktree|Cron\w+|StructuredOutput|\w+McpResource\w*)$/
const CHANGED_SINCE_READ = /^(<tool_use_error>)?File has been (modified since read|unexpectedly modified)/
const WAS_NOT_RUN = /^(<tool_use_error>(?!.*interrupt)|Claude requested permissions|Permission to use .* denied)/i

export interface ToolCall {
  name: string
  input: Json
  /** The working directory at the start of the call. */
  cwd: string | null
}

export interface Answer {
  exchange: Exchange
  reload: Reload
  /** The shell's working directory after the call. */
  cwd: string | null
  isDeclined: boolean
  isCut(): boolean
}

export function pathOf({ input, cwd }: ToolCall): string | undefined {
  const path = str(input.file_path) ?? str(input.notebook_path)
  return path ? resolvePath(cwd, path) : undefined
}

/** A call that can change any file while it runs: Bash, or a tool of which nothing is known. */
export const isCommand = ({ name }: ToolCall): boolean => !LEAVES_FILES.test(name) && !EDITING_TOOLS.has(name)

/** What a call may have done, where its result does not say. */
export function possibleWritesOf(call: ToolCall): FileEvent[] {
  const { name, input, cwd } = call
  if (LEAVES_FILES.test(name)) return []
  if (name === 'Bash') return shellEffects({ command: str(input.command) ?? '', cwd, output: null })
  if (EDITING_TOOLS.has(name)) return [{ type: 'possible-write', path: pathOf(call) ?? '', risk: RISK.named }]
  return unknownToolEffects(input, cwd)
}

export function eventsOfCall(call: ToolCall, { exchange, reload, cwd, isDeclined, isCut }: Answer): FileEvent[] {
  const { name } = call
  const { isError, output, detail } = exchange
  const path = pathOf(call)
  if (isError && path && CHANGED_SINCE_READ.test(output)) return [{ type: 'modified-externally', path }]
  // Older versions word a command that was stopped halfway as one that was declined.
  const wasRefused = isDeclined && (name !== 'Bash' || !isOlder(exchange.version, CURRENT_VERSION))
  if (isError && (wasRefused || WAS_NOT_RUN.test(output))) return []
  if (name === 'Bash') return commandEvents(exchange, reload, call.cwd, cwd)
  if (isError || detail.error) return possibleWritesOf(call)
  if (name === 'Read' && path) return readEvents(path, exchange, reload, isCut)
  if (EDITING_TOOLS.has(name) && path) return editEvents(name, path, exchange, reload)
  if (name !== 'EnterWorktree' && name !== 'ExitWorktree') return possibleWritesOf(call)
  const worktree = str(detail.worktreePath)
  if (!worktree || (name === 'ExitWorktree' && detail.action !== 'remove')) return []
  return [
    {
      type: 'possible-write',
      path: resolvePath(cwd, worktree),
      risk: name === 'EnterWorktree' ? RISK.possible : RISK.likely,
    },
  ]
}
