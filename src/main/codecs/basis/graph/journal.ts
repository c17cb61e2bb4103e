// Splits the events of an agent's CLI tasks into rounds (see rounds.ts). The events have no times. The order within a
// round is: text, queued tools, usage, then each tool from start to end.
import type { Tokens } from '../../../../shared/model.ts'
import { asText, type Json, str } from '../../../storage/shape.ts'
import type { Agent } from '../records.ts'
import type { Task, TaskEvent } from '../store/tasks.ts'
import type { Draft } from './draft.ts'
import { newRound, type Round, tokensOf, traceOf } from './rounds.ts'

/** Streaming events are left out of the raw view: there are too many, and their text is shown anyway. */
const FRAGMENT = /_delta$|^tool_progress$/
const STARTS_A_REPLY = /^assistant_(reasoning_)?delta$|^retry$/

export class Journal {
  readonly rounds: Round[] = []
  readonly usage: Tokens[] = []
  /** The prompt of each run, and how the run ended. `ended` is absent for a run that was killed. */
  readonly prompts: { text: string; ended?: true; error?: string }[] = []
  /** Some of `usage` was spent by subagents or on compaction. */
  hasSideUsage = false
  version: string | undefined

  readonly #agent: Agent
  #round = newRound()
  #previousType = ''
  /** The ids of the tool calls and subagents that are running. */
  readonly #busy = new Set<unknown>()
  /** True if the round's usage came before its tools, so that a queued tool does not start the next round. */
  #toolsFollow = false

  constructor(tasks: readonly Task[], agent: Agent) {
    this.#agent = agent
    for (const { events } of tasks) for (const event of events) this.#add(event)
  }

  #begin(): void {
    this.#round = newRound()
    this.#toolsFollow = false
    this.rounds.push(this.#round)
  }

  #add({ event, raw }: TaskEvent): void {
    const type = str(event.type) ?? ''
    const replies = STARTS_A_REPLY.test(type) || (type === 'tool_queued' && !this.#toolsFollow)
    const restarts = type === 'run_started' || type === 'user_message'
    const isUsed = this.#round.answered || this.#round.text !== '' || this.#round.errors.length > 0
    if (this.rounds.length === 0 || (restarts && isUsed) || (replies && this.#round.answered)) this.#begin()
    if (restarts) this.#busy.clear()

    if (type === 'usage') this.#addUsage(event)
    else if (type.startsWith('tool_')) this.#addToolEvent(type, event)
    else this.#addOther(type, event)
    if (!FRAGMENT.test(type)) this.#round.raw.push(raw)
    this.#previousType = type
  }

  /** Released versions leave the agent id blank, even on the usage of a subagent or a compaction. */
  #addUsage(event: Json): void {
    const isNamed = event.agent_id === this.#agent.id
    if (event.agent_id && !isNamed) return
    const tokens = tokensOf(event, this.#agent.provider)
    this.usage.push(tokens)
    const { tokens: counted, text, tools } = this.#round
    const endsAReply = !counted && (text !== '' || tools.size > 0)
    if (this.#previousType === 'compaction_completed' || (this.#busy.size > 0 && !endsAReply && !isNamed)) {
      this.hasSideUsage = true
      return
    }
    if (counted) this.#begin()
    Object.assign(this.#round, { tokens, answered: true })
    this.#toolsFollow = isNamed && this.#round.tools.size === 0
  }

  #addToolEvent(type: string, event: Json): void {
    const trace = traceOf(this.#round, event)
    const [, stream, line] = /^(stdout|stderr): ?(.*)$/s.exec(str(event.progress) ?? '') ?? []
    if (stream === 'stdout' || stream === 'stderr') trace[stream] = `${trace[stream] ?? ''}${line}\n`
    if (type === 'tool_queued') trace.input = event.input
    if (type === 'tool_started') {
      this.#round.answered = true
      this.#busy.add(event.tool_call_id)
    }
    if (type === 'tool_completed') {
      Object.assign(trace, { output: str(event.summary) ?? '', isError: event.is_error === true })
      this.#busy.delete(event.tool_call_id)
    }
  }

  #addOther(type: string, event: Json): void {
    const round = this.#round
    const text = str(event.text) ?? ''
    switch (type) {
      case 'run_started':
        this.version = str(event.basis)
        break
      case 'user_message':
        this.prompts.push({ text })
        break
      case 'assistant_delta':
        round.text += text
        break
      case 'assistant_message':
        // This event repeats the last reply of a run.
        if (round.tools.size === 0) Object.assign(round, { text, answered: true })
        break
      case 'retry':
        Object.assign(round, { text: '', tools: new Map() }).errors.push(asText(event.error))
        break
      case 'task_updated':
        if (event.kind === 'subagent' && event.status === 'spawned') this.#busy.add(event.task_id)
        else if (event.status !== 'running') this.#busy.delete(event.task_id)
        break
      case 'notice':
        round.notes.push({
          type: 'note',
          severity: event.severity === 'info' ? 'info' : 'warning',
          text: asText(event.message),
        })
        break
      case 'run_finished':
        Object.assign(this.prompts.at(-1) ?? {}, { ended: true, error: str(event.message) })
    }
  }

  /** Copies the reply text and tool inputs into the rounds built from audit events, which lack them. */
  enrich(audited: readonly Round[]): void {
    const auditedRounds = audited.filter(({ answered }) => answered)
    const taskRounds = this.rounds.filter(({ answered }) => answered)
    const firstTool = (round: Round): string | undefined => round.tools.keys().next().value
    const byTool = Map.groupBy(taskRounds, firstTool)
    for (const [index, round] of auditedRounds.entries()) {
      const tool = firstTool(round)
      const sameIndex = auditedRounds.length === taskRounds.length ? taskRounds[index] : undefined
      const taskRound = tool === undefined ? sameIndex : byTool.get(tool)?.shift()
      if (!taskRound) continue
      Object.assign(round, { text: taskRound.text, notes: taskRound.notes, raw: [...round.raw, ...taskRound.raw] })
      const tools = [...taskRound.tools].map(([id, trace]) => [id, { ...trace, ...round.tools.get(id) }] as const)
      for (const [id, trace] of tools) round.tools.set(id, trace)
    }
    const last = audited.at(-1)
    const lastTaskRound = this.rounds.at(-1)
    if (last && lastTaskRound && !last.answered && !lastTaskRound.answered) last.text = lastTaskRound.text
  }

  /** Attaches stdout and stderr by call id alone, so that stderr survives when a missing event blurs two rounds. */
  attachStreams(drafts: readonly Draft[]): void {
    const traces = Map.groupBy(
      this.rounds.flatMap(({ tools }) => [...tools]),
      ([id]) => id,
    )
    for (const draft of drafts) {
      for (const { id } of draft.entries[0]?.calls ?? []) {
        const [, trace] = traces.get(id)?.shift() ?? []
        if (!trace) continue
        draft.round ??= { ...newRound(), answered: true }
        draft.round.tools.set(id, { ...trace, ...draft.round.tools.get(id) })
      }
    }
  }
}
