// Tool calls and their results, for the three harnesses.
import type { ToolBlock } from '../../../shared/model.ts'
import { oneLine } from '../common/labels.ts'
import { type Json, obj, str } from '../common/shape.ts'
import { toolBlock, toolLabel } from '../common/tools.ts'
import { patchEdits } from './patch.ts'

const PATCH_TOOL = 'apply_patch'
const STATUS_LINE_LENGTH = 40

export function callOf(use: Json): ToolBlock {
  const call = toolBlock(str(use.id) ?? '', str(use.name) ?? 'unnamed tool', use.input ?? null)
  if (call.name !== PATCH_TOOL) return call
  // A wire without freeform tools wraps the patch in an object.
  const edits = patchEdits(str(use.input) ?? Object.values(obj(use.input)).map(str).find(Boolean) ?? '')
  return edits.length > 0 ? { ...call, edits } : call
}

export function callLabel({ name, input, edits }: ToolBlock, project: string | null): string {
  if (name !== PATCH_TOOL || !edits) return toolLabel(name, input, project)
  return oneLine(`${name} ${[...new Set(edits.map(({ path }) => path))].join(', ')}`)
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
