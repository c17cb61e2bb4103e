// Opens a session or a subagent as a history, and adds what the shared graph builder cannot know.
import type { Problem, Usage } from '../../../shared/model.ts'
import { type EventSource, eventSource, type SourceHistory } from '../../files/source.ts'
import type { GraphOptions } from '../../history/builder/node-cache.ts'
import type { Fact, Other } from '../../history/facts.ts'
import type { OpenHistory, OpenOptions } from '../../history/history.ts'
import { type LineSource, openLines, type ReadState } from '../../history/line-history.ts'
import type { RecordVisitor } from '../../storage/growing-file.ts'
import { type Json, obj, str } from '../../storage/shape.ts'
import { factOf, isOwn } from './facts.ts'
import { eventOf, folderIn, isCopy, type LogEvent } from './records.ts'
import { snapshotsOf } from './snapshots.ts'
import type { CopilotRef } from './stores.ts'
import { workspaceOf } from './summary.ts'
import { RunTotals, usageIn } from './usage.ts'

const CAVEAT =
  'Copilot CLI backs up only the files that a call names. What a script, a glob or a person changed is known only once it reads or names the file again.'
const UNCOUNTED = 'Token totals are a lower bound: a run has not written its total.'
const REWOUND = 'A rewind removed turns from this log, with their tokens. Only a copy that was kept earlier has them.'
const FORKED = 'A fork. The tokens of what it copied count only in its source.'
/** These repeat the system prompt, the conversation and the results. */
const HIDDEN = /^(system\.message$|model\.|hook\.)/

class Session implements LineSource {
  readonly #ref: CopilotRef
  readonly #workspaceProblem: Problem | undefined
  readonly #totals = new RunTotals()
  readonly #spawned = new Map<string, string>()
  #cwd: string | null
  #wasRewound = false
  /** The builder counts neither these calls nor their errors. */
  readonly #copied = { toolCalls: 0, toolErrors: 0 }
  /** The last usage record, until the step that it precedes claims it. */
  #unclaimed: { call: unknown; place: number; fact: Other } | undefined

  constructor(ref: CopilotRef, workspaceProblem: Problem | undefined) {
    this.#workspaceProblem = workspaceProblem
    this.#ref = ref
    this.#cwd = ref.project
  }

  factOf(record: Json): Fact | null {
    const event = eventOf(record)
    const isCount = event.type === 'session.usage_record' || event.type === 'session.shutdown'
    return isCount ? this.#countOf(event) : factOf(this.#ref, record, this.#cwd)
  }

  #countOf(event: LogEvent, usage?: Usage, model?: string): Other {
    const traits = { inherited: isCopy(event, this.#ref.forkedAt) }
    return { kind: 'note', id: event.id, time: event.time, label: '', parts: [], usage, model, traits }
  }

  visitorOf(_path: string, reading: ReadState): RecordVisitor {
    return (record, span) => {
      const event = eventOf(record)
      const fact = this.#next(event, record, reading)
      if (fact) reading.add(fact, span)
      else if (isOwn(event, this.#ref) && !HIDDEN.test(event.type)) reading.pass(span)
    }
  }

  /** The fact of the log's next event, with the tokens that belong to it. */
  #next(event: LogEvent, record: Json, { builder }: ReadState): Fact | null {
    const { type, agent, data } = event
    const ref = this.#ref
    const total = ref.subagent ? undefined : this.#totals.take(event)
    this.#cwd = folderIn(event) ?? this.#cwd
    if (type === 'subagent.started' && agent && !isCopy(event, ref.forkedAt))
      this.#spawned.set(str(data.toolCallId) ?? '', agent)
    if (total) return this.#countOf(event, total)
    if (type === 'session.usage_record' && isOwn(event, ref)) {
      const usage = obj(data.usage)
      const fact = this.#countOf(event, usageIn(usage), str(usage.model))
      this.#unclaimed = { call: usage.apiCallId, place: builder.size, fact }
      return fact
    }
    const fact = factOf(ref, record, this.#cwd)
    if (!fact) return null
    this.#wasRewound ||= data.infoType === 'rewind'
    for (const part of fact.traits?.inherited ? fact.parts : []) {
      if (part.type === 'call') this.#copied.toolCalls++
      if (part.type === 'result' && part.isError) this.#copied.toolErrors++
    }
    const counted = this.#unclaimed
    if (fact.kind !== 'reply' || !counted || counted.call !== data.apiCallId || counted.place >= builder.size)
      return fact
    this.#unclaimed = undefined
    builder.replace(counted.place, { ...counted.fact, usage: undefined })
    return { ...fact, usage: counted.fact.usage, model: counted.fact.model ?? fact.model }
  }

  graphOptions(): GraphOptions {
    return { project: this.#ref.project, spawned: this.#spawned, branchMark: '' }
  }

  complete(history: OpenHistory): SourceHistory {
    const { graph } = history
    const { path, project, session, forkedAt, subagent } = this.#ref
    graph.toolCalls += this.#copied.toolCalls
    graph.toolErrors += this.#copied.toolErrors
    const { damage } = snapshotsOf(path)
    if (this.#workspaceProblem) graph.problems.push(this.#workspaceProblem)
    if (damage) graph.problems.push({ ...damage, line: null })
    if (forkedAt !== null && !subagent) graph.notices.push(FORKED)
    if (this.#wasRewound) graph.notices.push(REWOUND)
    if (this.#totals.hasUncounted || this.#totals.isPending) graph.notices.push(UNCOUNTED)
    graph.resume = { cwd: project, argv: ['copilot', `--resume=${session}`] }
    const load: EventSource['load'] = async () => (await import('./files/source.ts')).loadEvents(this.#ref)
    return { ...history, fileSource: eventSource({ caveat: CAVEAT, root: project, load }) }
  }
}

export async function openSession(ref: CopilotRef, options?: OpenOptions): Promise<OpenHistory> {
  const problem = ref.subagent ? undefined : (await workspaceOf(ref.path)).problem
  return openLines(ref.path, new Session(ref, problem), options)
}
