// A transcript as a history.

import { Refusal } from '../../../shared/errors.ts'
import type { HistoryGraph, NodeBody, RawRecord, Resume } from '../../../shared/model.ts'
import { eventSource, type SourceHistory } from '../../files/source.ts'
import type { GraphOptions } from '../../history/builder/node-cache.ts'
import type { Fact } from '../../history/facts.ts'
import type { OpenHistory, OpenOptions, Verified } from '../../history/history.ts'
import { unreadFormatNotice } from '../../storage/git/formats.ts'
import { UNFINISHED_LINE_NOTICE } from '../../storage/json-lines.ts'
import { WITHDRAWAL } from './conversation.ts'
import { unreadFormatFor } from './files/repository.ts'
import { locationOf } from './layout.ts'
import { factOf } from './messages.ts'
import { messageAt, rawOf } from './records.ts'
import { childIdsOf, type GeminiRef } from './refs.ts'
import { Transcript } from './transcript.ts'

const CAVEAT =
  'Gemini CLI records the files that its tools read and edit. With checkpoints on, it also records the whole project before each edit that needs approval. A change by a command or a person is known only after Gemini CLI reads the file again.'
const UNCOUNTED = 'Token totals are a lower bound: the calls that compress a conversation are not recorded.'
const MERGED =
  'Token totals are a lower bound: this version of Gemini CLI records no tokens for a reply that has only tool calls.'

function bodyOf({ conversation, context }: Transcript, node: string, setting: GraphOptions): NodeBody {
  function factAt(place: number): Fact | null {
    const message = conversation.shown[place]
    if (!message) return WITHDRAWAL
    const record = messageAt(message.where, message.id)
    return record ? factOf(record, message.role, context) : null
  }
  try {
    return conversation.builder.body(node, (places) => places.map(factAt), setting)
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    return { blocks: [{ type: 'note', severity: 'info', text: error.message }], fields: [] }
  }
}

function rawRecords({ conversation, others }: Transcript, node: string, isFirst: boolean): RawRecord[] {
  return [...(isFirst ? [-1] : []), ...conversation.builder.factsOf(node)].flatMap((place) => {
    const message = conversation.shown[place]
    const own = message ? rawOf(message.where, message.id, message.isAlone) : []
    return [...own, ...(others.get(place) ?? []).flatMap((where) => rawOf(where, null, true))]
  })
}

/** A subagent can be resumed only through its session. */
function resumeOf({ ref, header, context }: Transcript): Resume | null {
  const id = locationOf(ref.path).parent ?? (header.kind !== 'subagent' && header.sessionId === ref.id && ref.id)
  return id && !id.startsWith('-') ? { cwd: context.project, argv: ['gemini', '--resume', id] } : null
}

function noticesOf({ ref, conversation, isTorn }: Transcript): string[] {
  const { shown } = conversation
  const format = unreadFormatFor(ref.path)
  return [
    format !== null && unreadFormatNotice(format),
    isTorn && UNFINISHED_LINE_NOTICE,
    shown.some((message) => message?.role === 'compaction') && UNCOUNTED,
    shown.some((message) => message?.role === 'step' && message.isOldestLayout) && MERGED,
  ].filter((notice) => notice !== false)
}

async function* verify(transcript: Transcript): AsyncIterable<Verified> {
  const { lostCheckpoints } = await import('./files/checkpoints.ts')
  yield { done: 1, total: 1, problems: await lostCheckpoints(transcript) }
}

function viewOf(transcript: Transcript): SourceHistory {
  const { ref, context, conversation } = transcript
  const { project } = context
  const setting: GraphOptions = {
    project,
    head: conversation.head,
    children: childIdsOf(ref),
    branchMark: 'rolled back',
  }
  const graph: HistoryGraph = {
    ...conversation.builder.graph(setting),
    resume: resumeOf(transcript),
    problems: [...transcript.problems],
    notices: noticesOf(transcript),
  }
  return {
    graph,
    body: async (node) => bodyOf(transcript, node, setting),
    raw: async (node) => rawRecords(transcript, node, node === graph.nodes[0]?.id),
    fileSource: eventSource({
      caveat: CAVEAT,
      root: project,
      load: async () => (await import('./files/source.ts')).loadEvents(ref),
    }),
    verify: () => verify(transcript),
    update: async () => ((await transcript.readOn()) ? viewOf(transcript) : null),
  }
}

export async function open(ref: GeminiRef, { signal, onProgress }: OpenOptions = {}): Promise<OpenHistory> {
  const transcript = new Transcript(ref)
  await transcript.read((fraction) => {
    signal?.throwIfAborted()
    if (fraction < 1) onProgress?.(fraction, () => viewOf(transcript))
  })
  return viewOf(transcript)
}
