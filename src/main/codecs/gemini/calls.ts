// A step's tool calls, each of which holds its own result.
import { join, win32 } from 'node:path'
import type { ImageBlock } from '../../../shared/model.ts'
import type { Part, Result } from '../../history/facts.ts'
import { recordedCall } from '../../history/patch.ts'
import { toolLabel } from '../../history/tools.ts'
import { filesAt, readBytes, toText } from '../../io/files.ts'
import { arr, asText, type Json, obj, str, timeOf } from '../../storage/shape.ts'
import { SHELL_TOOL, screenOf, shellOutcome } from './shell.ts'

export const EDIT_TOOLS: ReadonlySet<unknown> = new Set(['replace', 'write_file'])
export const AGENT_TOOL = 'invoke_agent'
export const SPILL_MARKER = 'For full output see: '

const ENDED: ReadonlySet<unknown> = new Set(['success', 'error', 'cancelled'])
const SPILL = new RegExp(`^.{0,200}${SPILL_MARKER}(.+)`)

/** What a fact needs to know of its session. */
export interface SessionContext {
  /** When `--session-file` made the session. Older messages are copies from the file that it was given. */
  importedAt: number | null
  id: string
  project: string | null
  /** The project's folder in the store. */
  folder: string | null
}

export function callsIn({ toolCalls }: Json): Json[] {
  return arr(toolCalls).map(obj)
}

export const hasEnded = ({ status }: Json): boolean => ENDED.has(status)

export function imageOf({ inlineData }: Json): ImageBlock | undefined {
  const mediaType = str(obj(inlineData).mimeType)
  const data = str(obj(inlineData).data)
  return data && mediaType?.startsWith('image/') ? { type: 'image', mediaType, data } : undefined
}

/**
 * Picks a call's own response. When Gemini CLI rewrites its message list, each call also gets its siblings' results.
 */
function responseOf({ id, result }: Json): Json {
  const responses = arr(result).map((part) => obj(obj(part).functionResponse))
  return responses.find((each) => each.id === id) ?? responses.find((each) => 'response' in each && !str(each.id)) ?? {}
}

export function outputOf(call: Json): string {
  const { response } = responseOf(call)
  return asText(obj(response).error ?? obj(response).output ?? response ?? str(call.result))
}

export function wasRefused(call: Json): boolean {
  return call.status === 'cancelled' && /User (denied|did not allow)/.test(outputOf(call))
}

export function spillsOf({ id, folder }: SessionContext, ...name: string[]): string[] {
  return folder === null ? [] : filesAt(folder, join('tool-outputs', `session-${win32.basename(id)}`), ...name)
}

function spillReader(context: SessionContext, recorded: string, clean: (text: string) => string): () => string | null {
  return () => {
    try {
      const [path] = spillsOf(context, win32.basename(recorded.trim()))
      return path === undefined ? null : clean(toText(readBytes(path)))
    } catch {
      return null
    }
  }
}

function resultOf(call: Json, start: number | null, context: SessionContext): Result {
  const output = outputOf(call)
  const isShell = call.name === SHELL_TOOL
  const declined = wasRefused(call)
  const isCut = call.status === 'cancelled' && !declined
  const screen = isShell ? screenOf(call) : ''
  const shell = isShell ? shellOutcome(output, screen) : undefined
  const spill = SPILL.exec(output)?.[1]
  const agent = str(call.agentId)
  const parts = [...arr(call.result), ...arr(responseOf(call).parts)].map(obj)
  return {
    type: 'result',
    id: str(call.id) ?? '',
    // The output of a cancelled command is recorded only in what was displayed.
    output: isCut && screen ? `${screen}\n\n${output}` : (shell?.text ?? output),
    whole: spill ? spillReader(context, spill, (text) => (isShell ? shellOutcome(text, '').text : text)) : undefined,
    isError: call.status !== 'success',
    declined,
    isCut,
    exitCode: shell?.exitCode || undefined,
    span: { start, end: timeOf(call.timestamp) },
    images: parts.flatMap((part) => imageOf(part) ?? []),
    children: agent ? [agent] : undefined,
  }
}

export function labelOf({ name, args }: Json, project: string | null): string {
  const { agent_name, prompt, absolute_path } = obj(args)
  const subject = name === AGENT_TOOL ? `${asText(agent_name)}: ${asText(prompt)}` : (absolute_path ?? args)
  return toolLabel(str(name) ?? 'unnamed tool', subject, project)
}

/** Calls have one timestamp per batch. The oldest layout puts several batches into one step. */
export function partsOfCalls(message: Json, context: SessionContext): Part[] {
  let start = timeOf(message.timestamp)
  return callsIn(message).flatMap((call, index, calls): Part[] => {
    const previous = calls[index - 1]
    if (previous && hasEnded(previous) && previous.timestamp !== call.timestamp) start = timeOf(previous.timestamp)
    const made = recordedCall(call.id, call.name, call.args, context.project)
    const own = { ...made, label: labelOf(call, context.project) }
    return hasEnded(call) ? [own, resultOf(call, start, context)] : [own]
  })
}
