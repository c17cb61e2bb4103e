// Reads a thread's lines in order, and adds to each fact what depends on earlier lines: its step, its turn's outcome,
// the script that it belongs to, and whether its tokens were already counted.

import { LRUCache } from 'lru-cache'
import type { Usage } from '../../../shared/model.ts'
import type { Ending, Fact, Reply, Traits } from '../../history/facts.ts'
import type { LineSpan } from '../../storage/json-lines.ts'
import { type Json, num, obj, str, timeOf } from '../../storage/shape.ts'
import { SCRIPT_TOOL } from './calls.ts'
import { payloadOf } from './content.ts'
import { type Goal, goalIn } from './goals.ts'
import { type LinkedRollout, startOf } from './lineage.ts'
import { aliasOf, callIdOf, factOf } from './records.ts'
import { UsageDeduplicator } from './usage-deduplicator.ts'

const ASKS: Traits = { asks: true }
const SILENT: Traits = { asks: false }
const FINAL: Traits = { final: true }
const MID_TURN: Traits = { midTurn: true, mark: 'mid-turn' }
const PRELUDE: Traits = { prelude: true }
const NO_TRAITS: Traits = {}
const NO_ANSWER: Ending = { cause: 'error', message: 'the turn ended without an answer, and no error was recorded' }
const REPEATS = /^(token_count|agent_message|agent_reasoning\w*|AgentMessage|Reasoning)$/
/** How many turns' scripts are remembered. A process can outlive its turn, but hardly by this many. */
const TURNS_KEPT = 256

export interface RolloutLine {
  record: Json
  span: LineSpan
  ordinal: number
}

export interface Sink {
  add(fact: Fact, line: RolloutLine): void
  /** Receives a line that gives no fact and is not a duplicate of one. */
  pass?(line: RolloutLine): void
}

interface Turn {
  /** Set only if Codex itself recorded the turn's start. A migration invents ids for older turns. */
  id?: string
  /** True if the turn began with a start record and has not ended. */
  isOpen: boolean
  isReal: boolean
  /** The index of the last fact before the turn. */
  follows: number
  steps: number
  hasPrompt?: boolean
  lastMessage?: 'answer' | 'other'
  hasUsageRecord?: boolean
  ending?: Ending
}

const inheritedTraits = new WeakMap<Traits, Traits>()

function inherited(traits = NO_TRAITS): Traits {
  if (!inheritedTraits.has(traits)) inheritedTraits.set(traits, { ...traits, inherited: true })
  return inheritedTraits.get(traits) as Traits
}

const blank = (fact: Pick<Fact, 'time' | 'aliases'>, more?: Pick<Fact, 'traits' | 'ending'>): Fact => ({
  id: '',
  key: null,
  time: fact.time,
  aliases: fact.aliases,
  kind: 'note',
  label: '',
  parts: [],
  ...more,
})

export class TurnReader {
  /** True if the lines read so far include the start of the last turn on the active branch. */
  hasTurnStart = false
  hasRolledBack = false
  /** The folder that the last turn ran in. */
  cwd: string | null
  /** False if the last turn's policy never asks for approval, or asks a model. */
  asksUser = true
  readonly #project: string | null
  readonly #sink: Sink
  readonly #usages = new UsageDeduplicator()
  /** For each prompt of the active branch, the index of the fact that rolling it back returns to. */
  readonly #rollbackTargets: number[] = []
  readonly #scripts = new LRUCache<string, { id: string; time: number }[]>({ max: TURNS_KEPT })
  readonly #calls = new Set<string>()
  #piece!: LinkedRollout
  #parent: number | null | undefined
  #count = 0
  #turn: Turn = { isOpen: false, isReal: false, follows: -1, steps: 0 }
  #steps = 0
  /** The call id of the step that the next reply belongs to. */
  #step: string | undefined
  #awaitsUsage = false
  #model: string | undefined
  #isFast = false
  #objective: string | undefined
  /** Context and images that are held back, because they are recorded before the prompt that they belong to. */
  #held: [Fact, RolloutLine][] = []

  constructor(project: string | null, sink: Sink) {
    this.#project = project
    this.cwd = project
    this.#sink = sink
  }

  /** Starts a file. `parent` is the index of the fact that its first fact follows; by default, the last one. */
  begin(piece: LinkedRollout, parent?: number | null): void {
    this.#piece = piece
    this.#parent = parent
    this.#held = []
    this.#steps = 0
    this.#closeStep()
  }

  /** Assumes that a turn is in progress, for reading from the middle of a file. */
  assumeTurn(isReal: boolean): void {
    this.#turn = { isOpen: isReal, isReal, follows: -1, steps: 0 }
  }

  take(line: RolloutLine): void {
    const { record, span, ordinal } = line
    const payload = payloadOf(record)
    const fact = factOf(record, this.#project)
    const isCounted = fact?.kind === 'usage' && this.#usages.isNew(record, fact.usage)
    if (ordinal > 1 && span.offset < startOf(this.#piece)) return
    if (fact && (fact.label || fact.parts.length > 0)) fact.aliases = [aliasOf(record, fact)]

    const goal = goalIn(record)
    if (record.type === 'event_msg' && payload.type === 'task_started') this.#startTurn(payload, line)
    else if (record.type === 'event_msg' && payload.type === 'task_complete') this.#endTurn(fact, line)
    else if (!fact) this.#takeBookkeeping(line)
    else if (goal) this.#takeGoal(fact, goal, line)
    else if (fact.kind === 'usage') {
      if (isCounted) this.#takeUsage(fact, fact.usage, line)
    } else if (fact.kind === 'note') this.#held.push([fact, line])
    else if (fact.kind === 'prompt') this.#takePrompt(fact, line)
    else if (record.type === 'session_meta' && ordinal > 1) this.#emit(blank(fact), line)
    else if (fact.kind === 'reply') {
      const joins = this.#step !== undefined
      this.#takeReply(fact, payload, line)
      this.#emitWithHeld(fact, line, joins)
    } else {
      if (fact.kind === 'results') this.#takeResult(fact, payload)
      else this.#takeEvent(fact, payload)
      this.#emitWithHeld(fact, line, fact.kind === 'results' && this.#calls.has(callIdOf(fact) ?? ''))
    }
  }

  #nodeIdOf({ ordinal }: RolloutLine): string {
    return `${ordinal}-${this.#piece.id.slice(-8)}`
  }

  #emit(fact: Fact, line: RolloutLine, joins = false): void {
    const { end, copyEnd } = this.#piece
    // Only a fact that can start a node gets an id. Most lines just join a node, and ids for all would use much memory.
    if (!joins && fact.kind !== 'note' && fact.kind !== 'usage') fact.id = this.#nodeIdOf(line)
    if (end !== undefined || (line.span.offset < copyEnd && line.ordinal > 1)) fact.traits = inherited(fact.traits)
    if (this.#parent !== undefined) fact.parent = this.#parent !== null && this.#parent >= 0 ? this.#parent : null
    this.#parent = undefined
    this.#count++
    this.#sink.add(fact, line)
  }

  #emitWithHeld(fact: Fact, line: RolloutLine, joins = false): void {
    this.#emit(fact, line, joins)
    for (const held of this.#held.splice(0)) this.#emit(...held)
  }

  #closeStep(): void {
    this.#step = undefined
    this.#awaitsUsage = false
  }

  #takeBookkeeping(line: RolloutLine): void {
    const { type, metadata } = line.record
    const payload = payloadOf(line.record)
    const settings = type === 'turn_context' ? payload : obj(payload.thread_settings)
    if (str(settings.model) && settings.model !== this.#model) this.#model = str(settings.model)
    this.cwd = str(settings.cwd) || this.cwd
    if (settings.approval_policy)
      this.asksUser = settings.approval_policy !== 'never' && (settings.approvals_reviewer ?? 'user') === 'user'
    if (payload.thread_settings || settings.service_tier)
      this.#isFast = /^(priority|fast)$/.test(str(settings.service_tier) ?? '')
    if (obj(metadata).compaction_output === true) this.#closeStep()
    if (!REPEATS.test(str(obj(payload.item).type ?? payload.type) ?? '')) this.#sink.pass?.(line)
  }

  #startTurn({ turn_id }: Json, line: RolloutLine): void {
    const id = str(turn_id)
    const isReal = !id?.startsWith('rollout-')
    this.#turn = { id: isReal ? id : undefined, isOpen: true, isReal, follows: this.#count - 1, steps: 0 }
    this.hasTurnStart = true
    this.#closeStep()
    if (isReal) this.#emit(blank({ time: timeOf(line.record.timestamp) }, { traits: ASKS }), line)
  }

  #endTurn(error: Fact | null, line: RolloutLine): void {
    const turn = this.#turn
    const { isReal, ending, lastMessage, hasUsageRecord } = turn
    const note = { time: timeOf(line.record.timestamp) }
    const isFromMigration = str(payloadOf(line.record).turn_id)?.startsWith('rollout-')
    if (error) {
      this.#takeEvent(error, {})
      this.#emitWithHeld(ending ? { ...error, kind: 'note' } : error, line)
    } else if (ending) this.#emitWithHeld(blank(note, ending.cause === 'error' ? { traits: ASKS, ending } : {}), line)
    else if (isFromMigration || (!isReal && lastMessage === 'answer')) this.#sink.pass?.(line)
    else if (lastMessage === 'other' && !hasUsageRecord)
      this.#emitWithHeld(blank(note, { traits: ASKS, ending: NO_ANSWER }), line)
    else this.#emitWithHeld(blank(note, { traits: FINAL }), line)
    turn.isOpen = false
    this.#closeStep()
  }

  #takePrompt(fact: Fact, line: RolloutLine): void {
    if (!this.#turn.isOpen) {
      this.#turn = { isOpen: false, isReal: false, follows: this.#count - 1, steps: 0 }
      this.hasTurnStart = true
    }
    const turn = this.#turn
    if (turn.hasPrompt) fact.traits = MID_TURN
    else if (turn.id) fact.aliases?.push(turn.id)
    this.#rollbackTargets.push(turn.hasPrompt ? this.#count - 1 : turn.follows)
    Object.assign(turn, { hasPrompt: true, lastMessage: 'other' })
    this.#closeStep()
    // A prompt that starts with a tag is mistaken for context too, so that duplicate is blanked.
    const [sent = ''] = fact.parts.flatMap((part) => ('text' in part ? part.text : []))
    const isDuplicate = ({ parts: [part] }: Fact): boolean =>
      part?.type === 'plain' && sent !== '' && (part.text.startsWith(sent) || sent.startsWith(part.text))
    this.#held = this.#held.map(([held, at]) => [isDuplicate(held) ? blank(held) : held, at])
    this.#emitWithHeld(fact, line)
  }

  /** A goal is shown where it is set or changed. Unlike a prompt, a rollback does not count it. */
  #takeGoal(fact: Fact, { objective }: Goal, line: RolloutLine): void {
    if (objective === this.#objective) {
      // The objective in the form of a tool's output has a node id that links may name.
      const isOutput = payloadOf(line.record).type === 'function_call_output'
      if (isOutput) this.#held.push([blank({ time: fact.time, aliases: [this.#nodeIdOf(line)] }), line])
      else this.#sink.pass?.(line)
      return
    }
    this.#objective = objective
    const { isOpen, hasPrompt, steps } = this.#turn
    if (fact.kind === 'prompt' && isOpen && (hasPrompt || steps > 0)) fact.traits = { ...fact.traits, midTurn: true }
    this.#emitWithHeld(fact, line)
  }

  /** Copied turns keep their ids, so a step has the same call id in every fork. */
  #nextCallId({ offset }: LineSpan): string {
    const { id, header, copyEnd } = this.#piece
    if (this.#turn.id) return `${this.#turn.id}/${++this.#turn.steps}`
    return `${offset < copyEnd ? header.forkedFrom : id}/${++this.#steps}`
  }

  #takeReply(fact: Reply, item: Json, { span, ordinal }: RolloutLine): void {
    const turn = this.#turn
    const [call, ownResult] = fact.parts
    this.#step ??= this.#nextCallId(span)
    this.#awaitsUsage = true
    fact.callId = this.#step
    fact.model = this.#model
    fact.traits = item.type === 'message' && !(turn.isReal && turn.isOpen) && !turn.ending ? FINAL : ASKS
    if (item.type !== 'reasoning') turn.lastMessage = item.type === 'message' ? 'answer' : 'other'
    if (call?.type !== 'call') return
    const { block } = call
    if (ownResult?.type === 'result') block.id = ownResult.id = `line ${ordinal}`
    else if (fact.aliases?.[0] !== block.id) fact.aliases?.push(block.id)
    this.#calls.add(block.id)
    if (block.name !== SCRIPT_TOOL) return
    const scripts = this.#scripts.get(turn.id ?? '') ?? []
    scripts.push({ id: block.id, time: fact.time ?? 0 })
    this.#scripts.set(turn.id ?? '', scripts)
  }

  #takeResult(fact: Fact, payload: Json): void {
    const [part] = fact.parts
    if (part?.type === 'action' && part.isNested) {
      const scripts = this.#scripts.get(str(payload.turn_id) ?? this.#turn.id ?? '') ?? []
      const startedAt = num(payload.started_at_ms) ?? Infinity
      part.id = (scripts.findLast(({ time }) => time <= startedAt) ?? scripts[0])?.id ?? part.id
    }
    const call = callIdOf(fact) ?? ''
    const isPaired = this.#calls.has(call)
    if (isPaired) fact.label = ''
    if (isPaired && fact.aliases?.[0] === call) fact.aliases = undefined
    if (!isPaired || part?.type === 'result') this.#step = undefined
    if (part?.type !== 'result') return
    this.#turn.lastMessage = 'other'
    if (this.#turn.ending) fact.traits = SILENT
  }

  #takeUsage(fact: Fact, usage: Usage, line: RolloutLine): void {
    this.#turn.hasUsageRecord ||= line.record.type === 'token_usage_record'
    if (this.#isFast) usage.fast = true
    if (this.#piece.header.provider) usage.provider = this.#piece.header.provider
    if (fact.model === undefined || fact.model === this.#model) fact.model = this.#model
    const alone: Fact = { ...fact, kind: 'event', label: 'A model call without a reply', traits: PRELUDE }
    this.#emit(this.#awaitsUsage ? fact : alone, line)
    this.#closeStep()
  }

  #takeEvent(fact: Fact, { type, num_turns }: Json): void {
    const turn = this.#turn
    this.#step = undefined
    if (fact.kind === 'compaction') this.#closeStep()
    const wasAborted = turn.ending !== undefined && turn.ending.cause !== 'error'
    if (fact.ending && wasAborted) fact.traits = SILENT
    else turn.ending = fact.ending ?? turn.ending
    if (type === 'turn_aborted') turn.isOpen = false
    if (type !== 'thread_rolled_back') return
    const count = Math.max(0, num(num_turns) ?? 0)
    this.hasRolledBack = true
    this.hasTurnStart &&= count < this.#rollbackTargets.length
    this.#parent = this.#rollbackTargets.splice(Math.max(0, this.#rollbackTargets.length - count))[0]
  }
}
