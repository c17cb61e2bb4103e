// Tool calls and their results, for the three harnesses.
import type { ToolBlock } from '../../../shared/model.ts'
import { patchAwareBlock } from '../../history/patch.ts'
import { type Json, str } from '../../storage/shape.ts'

const STATUS_LINE_LENGTH = 40

export function callOf(use: Json): ToolBlock {
  return patchAwareBlock(str(use.id) ?? '', str(use.name) ?? 'unnamed tool', use.input ?? null)
}

function statedExit(tool: string, output: string): string | undefined {
  if (tool === 'Bash') return /\nExit code (-?\d+)$/.exec(`\n${output}`.slice(-STATUS_LINE_LENGTH))?.[1]
  if (tool === 'shell_command') return /^Exit code: (-?\d+)/.exec(output)?.[1]
  if (tool !== 'run_terminal_cmd') return undefined
  // -1 is locode's own code for a command that was killed.
  return output.startsWith('exit: killed') ? '-1' : /^exit: (-?\d+)/.exec(output)?.[1]
}

/** Each harness's shell tool states the exit status in its text; none of them flags it as an error. */
export function exitCodeOf(tool: string, output: string): number | undefined {
  const stated = statedExit(tool, output)
  return stated === undefined ? undefined : Number(stated)
}
