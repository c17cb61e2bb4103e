// Calls of the file tools, recorded as Claude Code records them.
import { structuredPatch } from 'diff'
import { toolCall } from './transcripts.ts'

const LONGEST_ORIGINAL = 10_000

const spaced = (text) => text.replace(/^\t+/gm, (tabs) => '  '.repeat(tabs.length))
export const hunksBetween = (before, after) => structuredPatch('', '', before, after, '', '', { context: 3 }).hunks

/** Without `limit`, the call reads all of `text`. */
export function readCall(id, file_path, text, offset = 1, limit = undefined) {
  const all = text.split('\n')
  const lines = all.slice(offset - 1, limit && offset - 1 + limit)
  const file = { content: lines.join('\n'), startLine: offset, numLines: lines.length, totalLines: all.length }
  const output = lines.map((line, index) => `${offset + index}\t${line}`).join('\n')
  return toolCall(
    id,
    'Read',
    { file_path, ...(limit && { offset, limit }) },
    { output, detail: { type: 'text', file } },
  )
}

/** `before` is the file's text. A large one is left out of the result. */
export function editCall(id, file_path, before, old_string, new_string, isLarge = before.length > LONGEST_ORIGINAL) {
  const after = before.replace(old_string, () => new_string)
  const detail = { originalFile: isLarge ? null : before, structuredPatch: hunksBetween(spaced(before), spaced(after)) }
  return toolCall(id, 'Edit', { file_path, old_string, new_string }, { detail })
}

/** `before` is undefined where there was no file. */
export function writeCall(id, file_path, before, content) {
  const detail = { type: before === undefined ? 'create' : 'update', content, originalFile: before ?? null }
  const output = before === undefined ? `File created successfully at: ${file_path}` : 'The file has been updated.'
  return toolCall(id, 'Write', { file_path, content }, { output, detail })
}

export const bashCall = (id, command, result = { output: '' }) => toolCall(id, 'Bash', { command }, result)

/** Drops `toolUseResult`, as a subagent's transcript does. */
export const withoutDetail = (records) => records.flat().map(({ toolUseResult: _, ...record }) => record)
