// The text that the apply_patch tool takes.
import type { TextEdit } from '../../../shared/model.ts'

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
