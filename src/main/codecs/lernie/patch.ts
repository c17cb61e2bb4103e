// The edits that an `apply_patch` call states.
import type { TextEdit } from '../../../shared/model.ts'

const FILE_HEADER = /^\*\*\* (?:Add|Update|Delete) File: (.+)$/

export interface Patch {
  paths: string[]
  /** One for each hunk. */
  edits: TextEdit[]
}

export function parsePatch(text: string): Patch {
  const patch: Patch = { paths: [], edits: [] }
  let hunk: TextEdit | undefined
  for (const line of text.split(/\r?\n/)) {
    const header = FILE_HEADER.exec(line)?.[1]
    if (header) patch.paths.push(header)
    const path = patch.paths.at(-1)
    if (header || line.startsWith('@@')) {
      hunk = undefined
    } else if (path !== undefined && /^[-+ ]/.test(line)) {
      if (!hunk) {
        hunk = { path, before: '', after: '' }
        patch.edits.push(hunk)
      }
      if (!line.startsWith('+')) hunk.before += `${line.slice(1)}\n`
      if (!line.startsWith('-')) hunk.after += `${line.slice(1)}\n`
    }
  }
  return patch
}
