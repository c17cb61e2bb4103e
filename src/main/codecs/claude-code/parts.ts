// The content of a message: text, tool calls and their results.
import type { TextEdit } from '../../../shared/model.ts'
import { hunksOf } from '../../files/hunks.ts'
import { toLf } from '../../files/text-form.ts'
import { otherPart, plain, resultOf } from '../../history/content.ts'
import type { Call, Part, Result } from '../../history/facts.ts'
import { resolvedIn } from '../../history/paths.ts'
import { toolBlock, toolLabel } from '../../history/tools.ts'
import { arr, type Json, obj, str } from '../../storage/shape.ts'
import type { TranscriptLocation } from './layout.ts'
import { spillOf } from './record.ts'
import { readSpill } from './side-files.ts'

const EDITING_TOOLS = new Set(['Edit', 'Write', 'MultiEdit', 'NotebookEdit'])
const DECLINED = /^The user doesn't want to (proceed with this tool use|take this action)/

function callOf(block: Json, record: Json): Call {
  const name = str(block.name) ?? 'Tool'
  const input = obj(block.input)
  const cwd = str(record.cwd) ?? null
  const path = EDITING_TOOLS.has(name) ? (str(input.file_path) ?? str(input.notebook_path)) : undefined
  return {
    type: 'call',
    block: toolBlock(str(block.id) ?? '', name, block.input),
    label: toolLabel(name, block.input, cwd),
    paths: path === undefined ? undefined : [resolvedIn(cwd, path)],
    task: name === 'Task' || name === 'Agent' ? (str(input.prompt) ?? '') : undefined,
  }
}

/**
 * Whether the user refused the call. A program that embeds Claude Code can word a refusal freely, and a call that was
 * interrupted while running gets the same text as a refusal.
 */
export function wasDeclined(output: string, { permissionDecision, toolCallEnded }: Json): boolean {
  return (
    obj(permissionDecision).source === 'user_reject' ||
    (DECLINED.test(output) && toolCallEnded !== 'stopped_during_run')
  )
}

/** Returns what a Write replaced. Claude Code omits the original text of a large file, but still records the patch. */
function overwrittenBy({ originalFile, content, structuredPatch }: Json): Omit<TextEdit, 'path'>[] | null {
  const before = str(originalFile)
  const after = str(content)
  if (before !== undefined && after !== undefined) return [{ before: toLf(before), after: toLf(after) }]
  const hunks = hunksOf(structuredPatch)
  if (!hunks?.length) return null
  return hunks.map((hunk) => ({ before: hunk.before.lines.join('\n'), after: hunk.after.lines.join('\n') }))
}

function fullResultOf(block: Json, record: Json, location: TranscriptLocation | null): Result {
  const result = resultOf(block)
  const detail = obj(record.toolUseResult)
  const spill = spillOf(result.output)
  const agent = str(detail.agentId)
  if (spill && location) result.whole = () => readSpill(location, spill)
  if (agent) result.children = [agent]
  if (str(detail.stderr)?.trim()) result.stderr = str(detail.stderr)
  if (detail.type === 'update' && location) result.overwrote = () => overwrittenBy(detail)
  if (detail.bashEditDiff) {
    const { changedFiles, files } = obj(detail.bashEditDiff)
    const paths = [...arr(changedFiles), ...arr(files).map((file) => obj(file).filePath)].flatMap(
      (path) => str(path) ?? [],
    )
    result.paths = paths.map((path) => resolvedIn(str(record.cwd) ?? null, path))
  }
  if (!result.isError) return result
  const exitCode = /^Exit code (\d+)/.exec(result.output)?.[1]
  if (exitCode) result.exitCode = Number(exitCode)
  if (wasDeclined(result.output, record)) result.declined = true
  return result
}

function adviceOf(block: Json): Part[] {
  const { text, error_code } = obj(block.content)
  const advice = str(text)
  const error = str(error_code)
  if (advice) return plain('Advice', advice)
  return [error ? { type: 'note', severity: 'warning', code: 'advisor', text: error } : otherPart(block)]
}

/** Without `location`, a large result has only its preview. */
export function partsOf(blocks: readonly Json[], record: Json, location: TranscriptLocation | null): Part[] {
  const parts: Part[] = []
  for (const block of blocks) {
    const { type } = block
    if (type === 'text' || type === 'thinking') {
      const text = str(block[type])
      if (text) parts.push({ type, text })
    } else if (type === 'tool_use') parts.push(callOf(block, record))
    else if (type === 'tool_result') parts.push(fullResultOf(block, record, location))
    else if (type === 'advisor_tool_result') parts.push(...adviceOf(block))
    else parts.push(otherPart(block))
  }
  return parts
}
