// Converts the parts of a message to text, calls and results.
import { win32 } from 'node:path'
import { unlessRefusedSync } from '../../../shared/errors.ts'
import type { ImageBlock } from '../../../shared/model.ts'
import { plain, textParts, thinkingParts } from '../../history/content.ts'
import type { Call, Part, Result } from '../../history/facts.ts'
import { callOf } from '../../history/patch.ts'
import { filesAt, namesIn, pathInside, readBytes, toText } from '../../io/files.ts'
import { arr, asText, type Json, num, obj, str, timeOf } from '../../storage/shape.ts'
import type { Session } from './records.ts'

export const SHELLS: ReadonlySet<unknown> = new Set(['bash', 'shell'])
export const SPAWNERS: ReadonlySet<unknown> = new Set(['task', 'subagent'])
export const PATCHERS: ReadonlySet<unknown> = new Set(['apply_patch', 'patch'])
const BOOKKEEPING: ReadonlySet<unknown> = new Set([
  undefined,
  'step-start',
  'step-finish',
  'patch',
  'snapshot',
  'compaction',
  'agent',
])
const DECLINED = /^The user (rejected|declined|dismissed) /
const ABORTED = /^Tool execution (aborted|interrupted)/
const SAVED_TO = /full output saved to:? ([^\n]+)\]$/m

export const childOf = ({ tool, state }: Json): string | undefined => {
  const { sessionId, sessionID } = obj(obj(state).metadata)
  return SPAWNERS.has(tool) ? (str(sessionId) ?? str(sessionID)) : undefined
}

/** An id can be missing, or the same for every call, as some gateways give it. */
export const callIdOf = (parts: readonly Json[], place: number): string => {
  const id = str(parts[place]?.callID)
  return id && parts.findIndex(({ callID }) => callID === id) === place ? id : `${id ?? 'call'}-${place}`
}

function imageOf({ mime, url, filename }: Json): ImageBlock | undefined {
  const address = str(url) ?? ''
  const mediaType = str(mime) ?? ''
  if (!address.startsWith('data:') || !mediaType.startsWith('image/')) return undefined
  return { type: 'image', mediaType, data: address.slice(address.indexOf(',') + 1), caption: str(filename) }
}

/** Finds the file with the full text of a truncated output. Only the base name of the recorded path is trusted. */
export function spillOf(home: string, { state }: Json): string | undefined {
  const { metadata, output } = obj(state)
  const { outputPath, truncated } = obj(metadata)
  const stated =
    str(outputPath) ?? (truncated === true ? SAVED_TO.exec(str(output)?.slice(-1000) ?? '')?.[1] : undefined)
  if (!stated) return undefined
  const name = win32.basename(stated)
  const shell = pathInside(home, 'shell')
  const routes = [['tool-output'], ...(shell ? namesIn(shell) : []).map((project) => ['shell', project])]
  return /^\w[\w.-]*$/.test(name) ? routes.flatMap((route) => filesAt(home, ...route, name))[0] : undefined
}

function wholeOutput(home: string, part: Json): string | null {
  const path = spillOf(home, part)
  return path ? (unlessRefusedSync(() => toText(readBytes(path))) ?? null) : null
}

export function callIn(id: string, name: string, input: unknown, project: string | null): Call {
  const call = callOf(id, PATCHERS.has(name) ? 'apply_patch' : name, input, project)
  // Other tools have a `command` too, which no shell runs.
  if (!SHELLS.has(name)) call.block.command = undefined
  return { ...call, block: { ...call.block, name }, label: call.label.replace(call.block.name, name) }
}

function toolParts(id: string, part: Json, { directory, ref }: Session): Part[] {
  const { status, input, output, error, metadata, attachments, time } = obj(part.state)
  const name = str(part.tool) ?? 'tool'
  const call = callIn(id, name, input ?? {}, directory)
  const soFar = str(obj(metadata).output)
  const said = str(output)
  const failure = str(error)
  if (status !== 'completed' && status !== 'error' && said === undefined && failure === undefined)
    return [call, ...plain('Output so far', soFar ?? '')]
  const child = childOf(part)
  const result: Result = {
    type: 'result',
    id,
    output: [said ?? soFar, failure].filter(Boolean).join('\n'),
    whole: () => wholeOutput(ref.home, part),
    isError: status === 'error' || name === 'invalid',
    declined: DECLINED.test(failure ?? '') || undefined,
    isCut: ABORTED.test(failure ?? '') || said?.slice(-200).includes('User aborted the command') || undefined,
    exitCode: SHELLS.has(name) ? num(obj(metadata).exit) : undefined,
    span: { start: timeOf(obj(time).start), end: timeOf(obj(time).end) },
    images: arr(attachments).flatMap((each) => imageOf(obj(each)) ?? []),
    children: child ? [child] : undefined,
  }
  return [call, result]
}

function shownOf(part: Json): Part[] {
  const text = str(part.text) ?? ''
  switch (part.type) {
    case 'text':
      return part.synthetic || part.ignored ? plain('Added by OpenCode', text, true) : textParts(text)
    case 'reasoning':
      return thinkingParts(text)
    case 'file':
      return [
        imageOf(part) ?? { type: 'plain', title: 'Attached file', text: str(part.filename) ?? str(part.mime) ?? '' },
      ]
    case 'subtask':
      return plain(`For the subagent ${str(part.agent) ?? ''}`.trim(), str(part.prompt) ?? '')
    case 'retry':
      return [
        {
          type: 'note',
          severity: 'warning',
          code: 'Retried',
          text: str(obj(obj(part.error).data).message) ?? 'The call failed.',
        },
      ]
    default:
      return BOOKKEEPING.has(part.type) ? [] : plain(str(part.type) ?? 'Unknown part', asText(part), true)
  }
}

export function partsOf(parts: readonly Json[], session: Session): Part[] {
  return parts.flatMap((part, place) =>
    part.type === 'tool' ? toolParts(callIdOf(parts, place), part, session) : shownOf(part),
  )
}
