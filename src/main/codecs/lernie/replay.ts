// Compares the request that a step recorded with the one that its commit gives.
import { isDeepStrictEqual } from 'node:util'
import { Refusal } from '../../../shared/errors.ts'
import type { ModelRequest, Replay } from '../../../shared/model.ts'
import { arr, asText, obj, str } from '../../storage/shape.ts'
import type { Folder } from './folder.ts'
import type { Rebuilder, Request } from './rebuild.ts'
import { turnsIn } from './transcript.ts'

function blockText(value: unknown): string {
  const block = obj(value)
  if (block.type === 'text') return asText(block.text)
  if (block.type === 'thinking') return `[thinking]\n${asText(block.text)}`
  if (block.type === 'tool_use') return `[call ${asText(block.id)}: ${asText(block.name)}]\n${asText(block.input)}`
  if (block.type !== 'tool_result') return asText(value)
  return `[${block.is_error ? 'error' : 'result'} of ${asText(block.tool_use_id)}]\n${blocksText(arr(block.content))}`
}

function blocksText(blocks: readonly unknown[]): string {
  return blocks.map(blockText).join('\n\n')
}

function readable({ model, system, messages }: Request): ModelRequest {
  return {
    model,
    system: blocksText(system),
    messages: messages.map(({ role, content }) => ({ role, text: blocksText(content) })),
  }
}

function firstDifference(recorded: Request, rebuilt: Request): string | null {
  if (recorded.model !== rebuilt.model)
    return `The model is ${recorded.model}, but the configuration names ${rebuilt.model}.`
  if (!isDeepStrictEqual(recorded.system, rebuilt.system)) return 'The system prompt differs.'
  const sent = recorded.messages
  const built = rebuilt.messages
  const index = sent.findIndex((message, at) => at < built.length && !isDeepStrictEqual(message, built[at]))
  if (index >= 0) return `Message ${index + 1} (${sent[index]?.role}) differs.`
  return sent.length === built.length
    ? null
    : `The request has ${sent.length} messages, but its commit gives ${built.length}.`
}

async function rebuiltFor(step: Folder, rebuilder: Rebuilder | null): Promise<Request | Refusal> {
  if (!rebuilder) return new Refusal('This copy has no repository to rebuild the request from.')
  const meta = step.json('meta.json')
  const commit = str(meta?.commit)
  if (!meta || !commit)
    return new Refusal('The step records no commit: lernie writes one only after a call that succeeds.')
  return rebuilder.rebuild(commit, meta).catch((error) => (error instanceof Refusal ? error : Promise.reject(error)))
}

export async function replayStep(step: Folder, rebuilder: Rebuilder | null): Promise<Replay> {
  const request = step.json('request.json')
  const unreadable = `request.json cannot be read. ${step.problems[0]?.message ?? 'It is missing.'}`
  const sent = request && { model: str(request.model) ?? null, system: arr(request.system), messages: turnsIn(request) }
  const recorded = sent && readable(sent)
  const built = await rebuiltFor(step, rebuilder)
  if (built instanceof Refusal) return { result: 'unavailable', reason: built.message, recorded, rebuilt: null }
  const rebuilt = readable(built)
  if (!sent) return { result: 'unavailable', reason: unreadable, recorded, rebuilt }
  const reason = firstDifference(sent, built)
  return reason ? { result: 'differs', reason, recorded, rebuilt } : { result: 'match', recorded, rebuilt }
}
