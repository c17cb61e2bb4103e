// A session as a history. Its last rows are rewritten in place, so following it reads those again, and the new ones.

import { Refusal } from '../../../shared/errors.ts'
import type { HistoryGraph, NodeBody, Problem } from '../../../shared/model.ts'
import { eventSource, type SourceHistory } from '../../files/source.ts'
import { Builder } from '../../history/builder/builder.ts'
import type { GraphOptions } from '../../history/builder/node-cache.ts'
import type { Fact } from '../../history/facts.ts'
import type { OpenHistory, OpenOptions } from '../../history/history.ts'
import { pacer } from '../../io/pacing.ts'
import { unreadFormatNotice } from '../../storage/git/formats.ts'
import { isSha256 } from '../../storage/git/refs.ts'
import { factOf, undoTraitsOf } from './facts.ts'
import { verifySnapshots } from './files/verify.ts'
import { callIdOf, childOf, SPAWNERS } from './parts.ts'
import {
  isOpen,
  MESSAGES_AT_ONCE,
  type Message,
  type MessageHead,
  type Records,
  type Session,
  type SessionRef,
} from './records.ts'
import { recordsOf } from './stores.ts'
import { requiredSession } from './summary.ts'

const CAVEAT =
  'OpenCode records the whole project around each step, apart from ignored and large files. It takes no snapshots outside a git repository, and deletes them after a week. Without them, only what its tools and diffs show is known.'
const ONLY_IN_FILES = 'Only releases up to 1.1 can resume this session, since it is not in the database.'

/** What is kept of a message, beside its fact in the builder. */
interface MessageSummary {
  head: MessageHead
  isPrompt: boolean
  isFinished: boolean
  calls: number
  errors: number
  /** The subagent of each call that starts one, where that is known. */
  spawns: [call: string, child: string | undefined][]
  problems: Problem[]
  hasSha256Snapshot: boolean
}

function summaryOf(head: MessageHead, message: Message, { parts }: Fact): MessageSummary {
  return {
    head,
    isPrompt: message.role === 'user',
    isFinished: message.role === 'assistant' && !isOpen(message),
    calls: parts.filter(({ type }) => type === 'call').length,
    errors: parts.filter((part) => part.type === 'result' && part.isError).length,
    spawns: message.parts.flatMap((part, index) =>
      SPAWNERS.has(part.tool) ? [[callIdOf(message.parts, index), childOf(part)]] : [],
    ),
    problems: message.problems,
    hasSha256Snapshot: message.parts.some(({ snapshot }) => isSha256(snapshot)),
  }
}

class SessionHistory {
  readonly #ref: SessionRef
  readonly #records: Records
  readonly #builder = new Builder()
  /** One for each fact. */
  readonly #summaries: MessageSummary[] = []
  #undo = ''

  constructor(ref: SessionRef) {
    this.#ref = ref
    this.#records = recordsOf(ref)
  }

  /** Null where messages have been removed since. */
  async readOn({ signal, onProgress }: OpenOptions = {}): Promise<OpenHistory | null> {
    const session = requiredSession(this.#records, this.#ref)
    const heads = this.#records.heads()
    const ids = new Set(heads.map(({ id }) => id))
    if (this.#summaries.some(({ head }) => !ids.has(head.id))) return null
    const standingAt = undoTraitsOf(session, heads)
    const pace = pacer(signal)
    const from = this.#firstToRead(session, heads)
    this.#summaries.length = from
    this.#builder.cutTo(from)
    for (let start = from; start < heads.length; start += MESSAGES_AT_ONCE) {
      const some = heads.slice(start, start + MESSAGES_AT_ONCE)
      for (const [index, message] of this.#records.messages(some).entries()) {
        const fact = message && factOf(message, session, standingAt(start + index))
        if (fact && this.#builder.add(fact)) this.#summaries.push(summaryOf(some[index] as MessageHead, message, fact))
      }
      // The builder still serves the last view, and must not be seen half refilled.
      if (from > 0) continue
      onProgress?.((start + some.length) / (heads.length + 1), () => this.#view(session))
      await pace()
    }
    return this.#view(session)
  }

  /**
   * The index of the first message to read again. A prompt's stamp is ignored, since its row is rewritten at every step
   * just for the diffs. Writing a part does not change its message's row, so all from the last finished step on is read
   * again.
   */
  #firstToRead({ revert }: Session, heads: readonly MessageHead[]): number {
    const undo = JSON.stringify([revert.messageID, revert.partID])
    const summaries = this.#summaries
    const isUndoSame = undo === this.#undo
    this.#undo = undo
    const changed = summaries.findIndex(
      ({ head, isPrompt }, index) => head.id !== heads[index]?.id || (!isPrompt && head.stamp !== heads[index]?.stamp),
    )
    const lastFinished = Math.max(
      0,
      summaries.findLastIndex(({ isFinished }) => isFinished),
    )
    return isUndoSame ? Math.min(lastFinished, changed < 0 ? Infinity : changed) : 0
  }

  #view(session: Session): SourceHistory {
    const summaries = [...this.#summaries]
    const builder = this.#builder
    const spawns = summaries.flatMap((each) => each.spawns)
    const setting: GraphOptions = {
      project: session.directory,
      spawned: new Map(spawns.filter((spawn): spawn is [string, string] => spawn[1] !== undefined)),
      children: spawns.some(([, child]) => !child) ? this.#records.children().map(({ id }) => id) : [],
      branchMark: 'undone',
    }
    const graph = this.#graph(session, summaries, setting)
    const headsAt = (indexes: readonly number[]): MessageHead[] =>
      indexes.flatMap((index) => this.#summaries[index]?.head ?? [])
    const body = (node: string): NodeBody => {
      const read = (indexes: number[]): (Fact | null)[] =>
        this.#records.messages(headsAt(indexes)).map((message) => message && factOf(message, session))
      try {
        return builder.body(node, read, setting)
      } catch (error) {
        if (!(error instanceof Refusal)) throw error
        return { blocks: [{ type: 'note', severity: 'info', text: error.message }], fields: [] }
      }
    }
    const heads = summaries.map(({ head }) => head)
    return {
      graph,
      body: async (node) => body(node),
      raw: async (node) => headsAt(builder.factsOf(node)).flatMap((head) => this.#records.raw(head)),
      fileSource: eventSource({
        caveat: CAVEAT,
        root: session.directory,
        undoneFrom: graph.nodes.find(({ abandoned }) => abandoned)?.id,
        load: async () => (await import('./files/source.ts')).loadEvents(this.#ref, session),
      }),
      verify: () => verifySnapshots(session, heads),
      update: async (ref) => ((ref as SessionRef).layout === this.#ref.layout ? this.readOn() : null),
    }
  }

  #graph(session: Session, summaries: readonly MessageSummary[], setting: GraphOptions): HistoryGraph {
    const { id, layout } = this.#ref
    const builder = this.#builder
    const built = builder.graph(setting)
    const damage = summaries.flatMap(({ head, problems }) =>
      problems.map((problem) => ({ ...problem, node: builder.groupOf(head.id).lead.id })),
    )
    const uncounted = built.tokens && built.status !== 'interrupted' ? builder.uncountedSteps() : 0
    return {
      ...built,
      // A fork's copies count here too, though their tokens do not.
      toolCalls: summaries.reduce((sum, { calls }) => sum + calls, 0),
      toolErrors: summaries.reduce((sum, { errors }) => sum + errors, 0),
      resume: id.startsWith('-') ? null : { cwd: session.directory, argv: ['opencode', '--session', id] },
      problems: [...session.problems, ...damage],
      notices: [
        ...(layout === 'json' ? [ONLY_IN_FILES] : []),
        ...(summaries.some((each) => each.hasSha256Snapshot) ? [unreadFormatNotice('SHA-256')] : []),
        ...(uncounted > 0
          ? ['Token totals are a lower bound: OpenCode records no tokens for an interrupted model call.']
          : []),
      ],
    }
  }
}

export async function openSession(ref: SessionRef, options?: OpenOptions): Promise<OpenHistory> {
  return (await new SessionHistory(ref).readOn(options)) as OpenHistory
}
