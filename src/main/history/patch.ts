// The apply_patch tool, which several agents share.
import type { TextEdit, ToolBlock } from '../../shared/model.ts'
import { obj, str } from '../storage/shape.ts'
import type { Call } from './facts.ts'
import { oneLine } from './labels.ts'
import { toolBlock, toolLabel } from './tools.ts'

const PATCH_TOOL = 'apply_patch'
const FILE_HEADER = /^\*\*\* (?:Add|Update|Delete) File: (.+)$/
const MOVE_HEADER = /^\*\*\* Move to: (.+)$/

/** One edit for each hunk. A file that is only deleted or moved gets an empty one: the patch holds none of its text. */
export function patchEdits(patch: string): TextEdit[] {
  const edits: TextEdit[] = []
  for (const line of patch.trimEnd().split(/\r?\n/)) {
    const edit = edits.at(-1)
    const path = FILE_HEADER.exec(line)?.[1]?.trim()
    if (path) edits.push({ path, before: '', after: '' })
    else if (!edit) continue
    else if (line.startsWith('*** End Patch')) break
    else if (line.startsWith('***')) edit.path = MOVE_HEADER.exec(line)?.[1]?.trim() ?? edit.path
    else if (line.startsWith('@@')) {
      if (edit.before || edit.after) edits.push({ path: edit.path, before: '', after: '' })
    } else {
      if (line[0] !== '+') edit.before += `${line.slice(1)}\n`
      if (line[0] !== '-') edit.after += `${line.slice(1)}\n`
    }
  }
  return edits
}

/** An API without free-form tools wraps the patch in an object. */
function patchesIn(input: unknown): string[] {
  return [input, ...Object.values(obj(input))].flatMap((text) => str(text) ?? [])
}

/** As `toolBlock`, with a patch shown as edits. */
export function patchAwareBlock(id: string, name: string, input: unknown): ToolBlock {
  const block = toolBlock(id, name, input)
  if (name !== PATCH_TOOL) return block
  const edits = patchesIn(input).flatMap(patchEdits)
  return edits.length > 0 ? { ...block, edits } : block
}

/** As `toolLabel`, with a patch named by its files. */
export function callLabel({ name, input, edits }: ToolBlock, project: string | null = null): string {
  if (name !== PATCH_TOOL || !edits) return toolLabel(name, input, project)
  return oneLine(`${name} ${[...new Set(edits.map(({ path }) => path))].join(', ')}`)
}

/** Returns the files that a call edits. A file that a patch moves is listed under both names. */
export function editedPaths({ name, input, edits }: ToolBlock): string[] | undefined {
  if (name !== PATCH_TOOL || !edits) return edits?.map(({ path }) => path)
  const lines = patchesIn(input).flatMap((patch) => patch.split(/\r?\n/))
  return lines.flatMap((line) => (FILE_HEADER.exec(line) ?? MOVE_HEADER.exec(line))?.[1]?.trim() ?? [])
}

/** The fact of a call to a tool with the usual arguments, or to `apply_patch`. */
export function callOf(id: string, name: string, input: unknown, project: string | null): Call {
  const block = patchAwareBlock(id, name, input)
  return { type: 'call', block, label: callLabel(block, project), paths: editedPaths(block) }
}

/** As `callOf`, from a record's fields, any of which may be missing or of the wrong type. */
export function recordedCall(id: unknown, name: unknown, input: unknown, project: string | null): Call {
  return callOf(str(id) ?? '', str(name) ?? 'unnamed tool', input ?? null, project)
}
