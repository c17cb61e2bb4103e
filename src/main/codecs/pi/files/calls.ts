// The file events of a step's calls.

import { eventsOfNestedCalls } from '../../../files/assembly/overlaps.ts'
import { possibleWrite, readLines, write } from '../../../files/constructors.ts'
import { type FileEvent, RISK } from '../../../files/events.ts'
import { offsetOfLine } from '../../../files/hunks.ts'
import { shellEffects } from '../../../files/shell/effects.ts'
import { shellReads } from '../../../files/shell/reads.ts'
import { anyFileMayChange, type CallEvents } from '../../../files/step-events.ts'
import { toLf, withoutBom, writtenContent } from '../../../files/text-form.ts'
import { unknownToolEffects } from '../../../files/unknown-tool.ts'
import { blocksIn, textIn } from '../../../history/content.ts'
import { resolvedIn } from '../../../history/paths.ts'
import { toolLabel } from '../../../history/tools.ts'
import { arr, type Json, num, obj, str } from '../../../storage/shape.ts'
import { didRun, pathIn, subagentsIn } from '../messages.ts'
import { editChange } from './edit.ts'

const FILE_TOOLS: ReadonlySet<unknown> = new Set(['read', 'write', 'edit'])
const LEAVES_FILES: ReadonlySet<unknown> = new Set(['read', 'grep', 'find', 'ls'])
const REFUSED = /^(Could not |Found \d+ occurrences|No changes made|File not found|Validation failed|edits\[|oldText )/
const NOT_OUTPUT = /^\(no output\)$|\n\[Showing [^\n]+\]$|^STDERR:$/m
const MORE_LINES = /\n\n\[(\d+ more lines in file|Showing lines \d+-\d+ of [^\]]+)\. Use offset=\d+ to continue\.?\]$/

/** A message, and the id of its entry if it has one. */
export interface MessageEntry {
  id?: string
  message: Json
}

function readEvents(path: string, input: Json, { content, details }: Json): FileEvent[] {
  const blocks = blocksIn(content)
  const { truncation, ...others } = obj(details)
  const text = textIn(blocks)
  // More blocks or details are an extension's, which may show a file in any way.
  if (blocks.length !== 1 || Object.keys(others).length > 0 || obj(truncation).firstLineExceedsLimit) return []
  if (text.startsWith('Read image file') || text.includes('\ufffd')) return []
  const start = Number(input.offset ?? 1) || 1
  const limit = Number(input.limit ?? Infinity)
  const isCut = truncation !== undefined || offsetOfLine(text, limit + 1) >= 0
  if (start === 1 && !isCut) return [{ type: 'content', path, content: () => writtenContent(text) }]
  const part = toLf(withoutBom(isCut ? text.replace(MORE_LINES, '') : text)).replace(/\r$/, '')
  return isCut && !MORE_LINES.test(text) ? [] : [readLines(path, start, part)]
}

function fileToolEvents(name: unknown, path: string, input: Json, result: Json | undefined): FileEvent[] {
  if (name === 'read') return result && result.isError !== true ? readEvents(path, input, result) : []
  // Results are written only when all calls have ended, so one that has none may well have run.
  if (!result) return [{ type: 'change', path }]
  const output = textIn(blocksIn(result.content))
  const written = str(input.content)
  if (result.isError === true) return REFUSED.test(output) ? [] : [possibleWrite(path, RISK.named)]
  if (name === 'edit') return [editChange(path, input, result)]
  if (written === undefined) return [{ type: 'change', path }]
  return write(path, written, true)
}

/** What a subagent of the example extension did. Only those that ran one after another can be replayed. */
function subagentEvents(input: Json, result: Json | undefined, cwd: string | null): FileEvent[] {
  const agents = result ? subagentsIn(result) : []
  const hasOwnFolder = [input, ...arr(input.tasks), ...arr(input.chain)].some((task) => obj(task).cwd !== undefined)
  if (agents.length === 0 || hasOwnFolder || result?.isError === true)
    return [anyFileMayChange(RISK.named, 'a subagent, whose work is not recorded in full, may have changed it')]
  const isParallel = obj(result?.details).mode === 'parallel'
  const calls = agents.map(({ agent, messages }): CallEvents => {
    const entries = arr(messages).map((message) => ({ message: obj(message) }))
    const starts = entries.flatMap(({ message }, at) => (message.role === 'assistant' ? at : []))
    const own = starts.flatMap((at, step) => callEventsOf(entries.slice(at, starts[step + 1]), cwd))
    return { label: toolLabel('subagent', agent), isCommand: true, isParallel, events: eventsOfNestedCalls(own) }
  })
  return eventsOfNestedCalls(calls)
}

function commandEvents(command: string, result: Json | undefined, cwd: string | null): FileEvent[] {
  const blocks = blocksIn(result?.content)
  const output = result?.isError === false ? textIn(blocks) : null
  // Details tell of a cut, or are an extension's.
  const isBare = blocks.length === 1 && Object.keys(obj(result?.details)).length === 0 && !NOT_OUTPUT.test(output ?? '')
  return [...shellEffects({ command, cwd, output }), ...shellReads(command, cwd, isBare ? output : null, 'no-bom')]
}

function eventsOf(name: unknown, input: Json, result: Json | undefined, cwd: string | null): FileEvent[] {
  const path = pathIn(input)
  if (FILE_TOOLS.has(name)) return path ? fileToolEvents(name, resolvedIn(cwd, path), input, result) : []
  if (LEAVES_FILES.has(name)) return []
  if (name === 'subagent') return subagentEvents(input, result, cwd)
  if (name === 'bash') return commandEvents(str(input.command) ?? '', result, cwd)
  const { calls, complete } = obj(result?.nestedCalls)
  // Their results are not recorded.
  const nested = arr(calls).flatMap((call) => eventsOf(obj(call).name, obj(obj(call).arguments), undefined, cwd))
  const lost =
    complete === false ? [anyFileMayChange(RISK.named, 'a call that is not recorded may have changed it')] : []
  return [...unknownToolEffects(input, cwd), ...nested, ...lost]
}

/**
 * `entries` are a reply and the messages that follow it in its step. `isDelegated` recognises a result whose work was all
 * done in child sessions, which have their own events.
 */
export function callEventsOf(
  entries: readonly MessageEntry[],
  cwd: string | null,
  isDelegated?: (result: Json) => boolean,
): CallEvents[] {
  const reply = entries.find(({ message }) => message.role === 'assistant')?.message
  if (!reply || !didRun(reply)) return []
  const calls = blocksIn(reply.content).filter(({ type }) => type === 'toolCall')
  const answers = Map.groupBy(entries, ({ message }) => message.role === 'toolResult' && message.toolCallId)
  return calls.map(({ id, name, arguments: input }, index) => {
    const answer = answers.get(id)?.shift()
    return {
      label: toolLabel(str(name) ?? 'tool', input, cwd),
      moments: [str(id), answer?.id].filter((each) => each !== undefined),
      isCommand: !FILE_TOOLS.has(name) && !LEAVES_FILES.has(name),
      isParallel: index > 0,
      events: answer && isDelegated?.(answer.message) ? [] : eventsOf(name, obj(input), answer?.message, cwd),
    }
  })
}

/** The user's own `!` command. */
export function userCommandEvents({ command, output, exitCode }: Json, cwd: string | null): CallEvents {
  const run = { command: str(command) ?? '', cwd, output: num(exitCode) === 0 ? (str(output) ?? '') : null }
  return { label: `! ${run.command}`, isCommand: true, events: shellEffects(run) }
}
