// The file events of each node of one transcript.
import { callKey, type KeyedCall } from '../../../files/call-key.ts'
import { possibleWrite } from '../../../files/constructors.ts'
import { type FileEvent, RISK, USERS_TURN } from '../../../files/events.ts'
import { shellEffects } from '../../../files/shell/effects.ts'
import {
  anyFileMayChange,
  batchesOfStep,
  DAMAGED_RECORD,
  type StepBatches,
  type StepEvents,
} from '../../../files/step-events.ts'
import { pacer } from '../../../io/pacing.ts'
import { type Json, str, timeOf } from '../../../storage/shape.ts'
import { AGENT_TOOL, callsIn, EDIT_TOOLS, hasEnded, wasRefused } from '../calls.ts'
import type { Message } from '../conversation.ts'
import { commandIn, textOf } from '../messages.ts'
import { type MessageLocation, messageAt } from '../records.ts'
import type { Transcript } from '../transcript.ts'
import { callEventsOf, pathOf } from './calls.ts'
import type { Checkpoints } from './checkpoints.ts'

const LOADED = anyFileMayChange(RISK.named, 'a checkpoint may have been restored')
const UNWRITTEN = anyFileMayChange(RISK.named, 'a call that was cut off before it was recorded may have changed it')

export interface NodeBatches extends StepBatches {
  time: number
  /** The calls that start subagents, by their index in `calls`. */
  agents: { index: number; id: string | undefined }[]
  /** The paths of the files that its edits changed. */
  edited: string[]
}

function stepEventsOf(
  { id, role, isOldestLayout }: Message,
  where: MessageLocation,
  project: string | null,
): StepEvents {
  const record = (role === 'step' || role === 'command') && messageAt(where, id)
  if (!record) return { calls: [] }
  if (role === 'command') {
    const { command } = commandIn(record)
    const events = shellEffects({ command, cwd: project, output: null })
    return { calls: [{ label: `! ${command}`, isCommand: true, events }] }
  }
  const isUnwritten = callsIn(record).length === 0 && textOf(record.content) === ''
  return {
    calls: isUnwritten ? [{ label: 'A call', events: [UNWRITTEN] }] : callEventsOf(record, { project, isOldestLayout }),
  }
}

/** The key of each call. Identical calls that end at the same time cannot be distinguished, and get none. */
function keyedCalls(calls: readonly Json[], from: number): (KeyedCall | undefined)[] {
  const all = calls.map((call) => {
    const to = (hasEnded(call) ? timeOf(call.timestamp) : null) ?? Infinity
    return { key: callKey(call.name, call.args), from, to }
  })
  const twins = Map.groupBy(all, ({ key, to }) => `${key} ${to}`)
  return all.map((each) => (twins.get(`${each.key} ${each.to}`)?.length === 1 ? each : undefined))
}

export class TranscriptReader {
  readonly transcript: Transcript
  /** Only on the session's own reader, once it has been asked for. Null where the project can have none. */
  checkpoints: Checkpoints | null | undefined
  readonly #nodes = new WeakMap<MessageLocation, Map<string, NodeBatches>>()

  constructor(transcript: Transcript) {
    this.transcript = transcript
  }

  /** Every node in file order, and what may have happened after the last. */
  async nodes(isMain: boolean, checkpoints: Checkpoints | null): Promise<{ nodes: NodeBatches[]; after: FileEvent[] }> {
    const { conversation, context, afterDamage } = this.transcript
    const { builder, shown } = conversation
    const labels = new Map(
      builder.graph({ project: context.project, branchMark: '' }).nodes.map((n) => [n.id, n.label]),
    )
    const rewinds = Map.groupBy(conversation.rewinds, ({ place }) => place)
    const byMessage = new Map<Message, NodeBatches>()
    const pace = pacer()
    let initialEvents: FileEvent[] = []
    for (let place = 0; place <= shown.length; place++) {
      const rewound = (rewinds.get(place) ?? []).flatMap(({ steps }) =>
        steps.flatMap((step) => byMessage.get(step)?.edited ?? []),
      )
      // Whether a rewind took the edits out of the files is not recorded.
      for (const path of new Set(rewound))
        initialEvents.push(possibleWrite(path, RISK.likely, 'a rewind may have restored it'))
      if (afterDamage.has(place)) initialEvents.push(DAMAGED_RECORD)
      const message = shown[place]
      const label = message && labels.get(message.id)
      if (!message || typeof label !== 'string') continue
      if (message.role === 'loaded') initialEvents.push(LOADED)
      if (isMain && message.role === 'prompt') initialEvents.push(USERS_TURN)
      const node = await this.#nodeOf(message, label, checkpoints)
      byMessage.set(message, {
        ...node,
        opening: { ...node.opening, isPrompt: message.role === 'prompt', initialEvents },
      })
      initialEvents = []
      await pace()
    }
    return { nodes: [...byMessage.values()], after: initialEvents }
  }

  async #nodeOf(message: Message, label: string, checkpoints: Checkpoints | null): Promise<NodeBatches> {
    const { id, role, where, isOldestLayout } = message
    const { ref, context } = this.transcript
    const byId = this.#nodes.get(where) ?? new Map<string, NodeBatches>()
    const known = byId.get(`${role} ${id}`)
    if (known) return known
    const step: Json = (role === 'step' && messageAt(where, id)) || {}
    const calls = callsIn(step)
    const time = message.time ?? 0
    const {
      opening,
      calls: batches,
      closing,
    } = batchesOfStep(ref.id, { id, label }, stepEventsOf.bind(null, message, where, context.project))
    const trees = (await checkpoints?.ofStep(step, isOldestLayout)) ?? []
    const edits = calls.filter(({ name, status }) => EDIT_TOOLS.has(name) && status === 'success')
    const keyed = keyedCalls(calls, time)
    const node: NodeBatches = {
      opening: { ...opening, time },
      calls: batches.map((batch, place) => ({
        ...batch,
        time: timeOf(calls[place]?.timestamp) ?? time,
        keyed: keyed[place],
        initialEvents: trees[place] && [trees[place].snapshot],
      })),
      closing,
      time,
      agents: calls.flatMap((call, place) =>
        (call.name === AGENT_TOOL || call.agentId) && !wasRefused(call) ? { index: place, id: str(call.agentId) } : [],
      ),
      edited: edits.flatMap((call) => pathOf(call, context.project) ?? []),
    }
    this.#nodes.set(where, byId.set(`${role} ${id}`, node))
    return node
  }
}
