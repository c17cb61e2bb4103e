// The evidence in a tool call, by the kind of its tool.
import { type Evidence, RISK } from '../../../history/files/evidence.ts'
import { shellEffects } from '../../../history/files/shell/effects.ts'
import { unknownToolEffects } from '../../../history/files/unknown-tool.ts'
import { resolvePath } from '../../../history/paths.ts'
import { type Json, str } from '../../../storage/shape.ts'
import { commandEvidence } from './commands.ts'
import { EDITING_TOOLS, editEvidence } from './edits.ts'
import { CURRENT_VERSION, type Exchange, isOlder, type Reload } from './exchange.ts'
import { readEvidence } from './reads.ts'

const LEAVES_FILES =
  /^(Read|NotebookRead|Glob|Grep|LS|LSP|Todo\w+|Task\w*|Agent|SendMessage|Team\w+|Web\w+|AskUserQuestion|\w+PlanMode|ToolSearch|Skill|SlashCommand|BashOutput|Kill\w+|\w+Worktree|Cron\w+|StructuredOutput|\w+McpResource\w*)$/
const CHANGED_SINCE_READ = /^(<tool_use_error>)?File has been (modified since read|unexpectedly modified)/
const WAS_NOT_RUN = /^(<tool_use_error>(?!.*interrupt)|Claude requested permissions|Permission to use .* denied)/i

export interface ToolCall {
  name: string
  input: Json
  /** The folder that it starts in. */
  cwd: string | null
}

export interface Answer {
  exchange: Exchange
  reload: Reload
  /** The folder that it left the shell in. */
  cwd: string | null
  isDeclined: boolean
  isCut(): boolean
}

export function pathOf({ input, cwd }: ToolCall): string | undefined {
  const path = str(input.file_path) ?? str(input.notebook_path)
  return path ? resolvePath(cwd, path) : undefined
}

/** What a call may have done, where its result does not tell. */
export function suspicionsOf(call: ToolCall): Evidence[] {
  const { name, input, cwd } = call
  if (LEAVES_FILES.test(name)) return []
  if (name === 'Bash') return shellEffects({ command: str(input.command) ?? '', cwd, output: null })
  if (EDITING_TOOLS.has(name)) return [{ type: 'suspicion', path: pathOf(call) ?? '', risk: RISK.named }]
  return unknownToolEffects(input, cwd)
}

export function evidenceOf(call: ToolCall, { exchange, reload, cwd, isDeclined, isCut }: Answer): Evidence[] {
  const { name } = call
  const { isError, output, detail } = exchange
  const path = pathOf(call)
  if (isError && path && CHANGED_SINCE_READ.test(output)) return [{ type: 'alarm', path }]
  // Older versions word a command that was stopped halfway as one that was declined.
  const wasRefused = isDeclined && (name !== 'Bash' || !isOlder(exchange.version, CURRENT_VERSION))
  if (isError && (wasRefused || WAS_NOT_RUN.test(output))) return []
  if (name === 'Bash') return commandEvidence(exchange, reload, call.cwd, cwd)
  if (isError || detail.error) return suspicionsOf(call)
  if (name === 'Read' && path) return readEvidence(path, exchange, reload, isCut)
  if (EDITING_TOOLS.has(name) && path) return editEvidence(name, path, exchange, reload)
  if (name !== 'EnterWorktree' && name !== 'ExitWorktree') return suspicionsOf(call)
  const worktree = str(detail.worktreePath)
  if (!worktree || (name === 'ExitWorktree' && detail.action !== 'remove')) return []
  return [
    {
      type: 'suspicion',
      path: resolvePath(cwd, worktree),
      risk: name === 'EnterWorktree' ? RISK.possible : RISK.likely,
    },
  ]
}
