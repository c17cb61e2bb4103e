// Converts a 2.x message to the 1.x shape.
import type { Problem } from '../../../../shared/model.ts'
import { blocksIn, textIn } from '../../../history/content.ts'
import { resolvePath } from '../../../history/paths.ts'
import { arr, isObject, type Json, obj, str } from '../../../storage/shape.ts'
import type { Message, MessageHead } from '../records.ts'

/** `root` is the worktree's root: `directory` without its trailing `subfolder`. */
export function placeOf(directory: unknown, subfolder: unknown): { cwd?: string; root?: string } {
  const cwd = str(directory)
  const depth = (str(subfolder) ?? '').split(/[\\/]/).filter((name) => name !== '' && name !== '.').length
  if (!cwd) return {}
  // The root keeps the folder's own spelling, since its hash names the snapshot repository.
  const root = cwd.replace(new RegExp(`([\\\\/][^\\\\/]+){${depth}}$`), '')
  return { cwd, root: root || resolvePath(cwd, '/') }
}

function errorOf(error: unknown): Json | undefined {
  if (!isObject(error)) return undefined
  const { type, message, status } = error
  return { name: type === 'aborted' ? 'MessageAbortedError' : type, data: { message, statusCode: status } }
}

function toolOf({ id, name, state, time }: Json): Json {
  const { content, error, ...rest } = obj(state)
  const blocks = blocksIn(content)
  const { created, ran, completed } = obj(time)
  return {
    type: 'tool',
    tool: name,
    callID: id,
    state: {
      ...rest,
      output: content === undefined ? undefined : textIn(blocks),
      error: isObject(error) ? error.message : error,
      attachments: blocks.flatMap(({ type, mime, uri, name: filename }) =>
        type === 'file' ? { mime, url: uri, filename } : [],
      ),
      time: { start: ran ?? created, end: completed },
    },
  }
}

function partsOf(type: string, data: Json, content: readonly unknown[]): Json[] {
  const { text, tokens, cost, snapshot } = data
  const finish = { type: 'step-finish', snapshot: obj(snapshot).end, tokens, cost }
  if (type === 'compaction') return [{ type: 'text', text: data.summary }, finish]
  if (type === 'assistant') {
    return [
      { type: 'step-start', snapshot: obj(snapshot).start },
      ...content.map(obj).map((item) => (item.type === 'tool' ? toolOf(item) : item)),
      finish,
      { type: 'patch', files: obj(snapshot).files },
    ]
  }
  if (type === 'shell') {
    const { created, completed } = obj(data.time)
    const status = completed ? 'completed' : 'running'
    const { output } = obj(data.output)
    const state = {
      status,
      input: { command: data.command },
      metadata: { exit: data.exit, output },
      time: { start: created, end: completed },
    }
    return [{ type: 'tool', tool: 'shell', callID: data.shellID, state }]
  }
  const files = arr(data.files)
    .map(obj)
    .map(({ mime, name, data: bytes }) => ({
      type: 'file',
      mime,
      filename: name,
      url: str(bytes) && `data:;base64,${bytes}`,
    }))
  return [...(text === undefined ? [] : [{ type: 'text', text, synthetic: type !== 'user' }]), ...files]
}

/** `rows` come from `session_part`. If there are any, they replace the message's own content. */
export function fromV2(
  head: MessageHead,
  type: string,
  data: Json,
  rows: readonly Json[],
  problems: Problem[],
): Message {
  const { id: modelID, providerID } = obj(data.model)
  const { content, ...rest } = data
  const info = { ...rest, modelID, providerID, path: head.place, error: errorOf(data.error) }
  return {
    id: head.id,
    time: head.time,
    role: type,
    info,
    parts: partsOf(type, data, rows.length > 0 ? rows : arr(content)),
    problems,
  }
}
