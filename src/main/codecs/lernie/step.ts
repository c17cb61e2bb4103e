// One step folder: a model call, its attempts and its tools.

import type { Block, LogBlock, NodeBody, RawRecord, Status } from '../../../shared/model.ts'
import { oneLine } from '../../history/labels.ts'
import { replyLabel } from '../../history/message-labels.ts'
import { readBytes } from '../../io/files.ts'
import { parseJson } from '../../storage/json.ts'
import { badLine } from '../../storage/json-lines.ts'
import { arr, asText, fieldsOf, type Json, obj, str } from '../../storage/shape.ts'
import { type Call, readCalls } from './calls.ts'
import type { Folder } from './folder.ts'
import { type Attempt, type Content, contentOf, parseResponse, type Response, replyOf, tokensOf } from './response.ts'

/** How much of the end of a log is read for a label or a status. */
export const LOG_TAIL_BYTES = 4096

export interface Step {
  /** `meta.json`, which is written only after a model call that succeeded. */
  meta: Json | null
  response: Response | null
  /** The attempt that is the step's output. */
  last: Attempt | undefined
  calls: Call[]
  stderr: LogBlock | null
  /** The text that was finished before the call broke off, where the response lacks it. */
  staged: string
}

function stagedText(folder: Folder): string {
  // The file is left unclosed until the call succeeds.
  const text = folder.read('staging.json', (path) => readBytes(path).toString().trim())
  if (!text) return ''
  const staged = parseJson(`${text}]}`).value ?? parseJson(text).value
  return arr(obj(staged).content)
    .flatMap((block) => str(obj(block).text) ?? [])
    .join('\n\n')
}

export function readStep(folder: Folder, logBytes?: number): Step {
  const succeeded = folder.names.includes('meta.json')
  const response = folder.read('response.json', (path) => parseResponse(readBytes(path), succeeded))
  for (const line of response?.badLines ?? []) folder.problems.push(badLine(folder.file('response.json'), line))
  if (succeeded && response?.outcome !== 'complete' && !folder.problems.length) {
    folder.report('response.json', 'The call succeeded, but its response is missing or incomplete.')
  }
  const last = response?.attempts.at(-1)
  const asked =
    succeeded || (response?.outcome === 'complete' && last?.finish?.reason !== 'length')
      ? contentOf(last, 'tool_use')
      : []
  return {
    meta: folder.json('meta.json'),
    response,
    last,
    calls: readCalls(folder, asked),
    stderr: folder.log('stderr.log', logBytes),
    staged: replyOf(last) ? '' : stagedText(folder),
  }
}

/** litany commits nothing of a reply that was cut at the output limit, and ends the run; lernie carries on. */
export function wasTruncated({ response, last, meta }: Step): boolean {
  return response?.outcome === 'complete' && last?.finish?.reason === 'length' && meta === null
}

export function diedAtStartup({ response, last, stderr }: Step): boolean {
  return response?.outcome === 'no-terminal' && (!last || last.ended) && stderr !== null
}

/** The status of an agent that is not running, and whose last step this is. */
export function statusAfter(step: Step): Status {
  if (step.response?.outcome === 'failed' || diedAtStartup(step) || wasTruncated(step)) return 'failed'
  return step.response?.outcome === 'complete' && step.calls.length === 0 ? 'complete' : 'interrupted'
}

/** The label of a step without tool calls. */
export function labelOf(step: Step): string {
  const error = step.last?.errors.at(-1)
  if (error) return oneLine(`${error.code}: ${error.message}`)
  if (diedAtStartup(step)) return 'The model adapter died at startup'
  const said = replyOf(step.last) || step.staged || contentOf(step.last, 'thinking')[0]?.text
  return replyLabel(said ?? '') || (step.response?.outcome === 'complete' ? 'Empty reply' : 'Model call')
}

function contentBlock({ kind, details, text }: Content, note: string): Block {
  if (!note && (kind === 'text' || kind === 'thinking')) return { type: kind, text }
  const title = [note, kind === 'tool_use' ? `unfinished call to ${str(details.name)}` : kind]
    .filter(Boolean)
    .join(': ')
  return { type: 'plain', title, text: text || asText(details), folded: Boolean(note) }
}

function finishBlocks({ finish }: Attempt): Block[] {
  if (finish?.reason === 'length')
    return [{ type: 'note', severity: 'warning', code: 'length', text: 'The reply was cut at the output limit.' }]
  if (finish?.reason !== 'refusal') return []
  const text = ['The model refused.', str(finish.category), str(finish.explanation)].filter(Boolean).join(' ')
  return [{ type: 'note', severity: 'warning', code: 'refusal', text }]
}

function attemptBlocks(step: Step, attempt: Attempt, index: number): Block[] {
  const retried = attempt !== step.last
  const shownAsCall = ({ kind }: Content): boolean => kind === 'tool_use' && !retried && step.calls.length > 0
  const severity = retried ? 'warning' : 'error'
  return [
    ...[...attempt.content.values()]
      .filter((content) => !shownAsCall(content))
      .map((content) => contentBlock(content, retried ? `Attempt ${index + 1}` : '')),
    ...attempt.errors.map(({ code, message }): Block => ({ type: 'note', severity, code, text: message })),
    ...finishBlocks(attempt),
    ...attempt.unknown.map(
      (event): Block => ({ type: 'plain', title: 'Unknown event', text: asText(event), folded: true }),
    ),
  ]
}

export function bodyOf(step: Step): NodeBody {
  const { meta, last, stderr, staged } = step
  const attempts = step.response?.attempts ?? []
  const tokens = last && tokensOf(last)
  const blocks = attempts.flatMap((attempt, index) => attemptBlocks(step, attempt, index))
  if (staged) blocks.push({ type: 'plain', title: 'staging.json', text: staged })
  return {
    blocks: [...blocks, ...step.calls.map(({ block }) => block), ...(stderr ? [stderr] : [])],
    fields: fieldsOf({
      Model: last?.model,
      Provider: meta?.provider,
      'Finish reason': last?.finish?.reason,
      Attempts: attempts.length > 1 ? attempts.length : null,
      Tokens:
        tokens &&
        `${tokens.input} in, ${tokens.output} out, ${tokens.cacheRead} cache read, ${tokens.cacheWrite} cache write`,
      Commit: meta?.commit,
      'Config commit': meta?.config_commit,
      'Results left out of the request': arr(meta?.dropped_orphans).map(asText).join(', '),
    }),
  }
}

export function rawOf(folder: Folder): RawRecord[] {
  const tools = folder.folder('tools')
  return [
    ...folder.raw('meta.json', 'response.json', 'staging.json'),
    ...tools.names.flatMap((id) => tools.folder(id).raw('input.json', 'output.json')),
    ...folder.raw('request.json'),
  ]
}
