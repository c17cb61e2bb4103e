// What each node of one transcript tells of files.
import { callKey, type KeyedCall } from '../../../history/files/call-key.ts'
import type { Testimony } from '../../../history/files/chronicle.ts'
import { type Evidence, RISK } from '../../../history/files/evidence.ts'
import { DAMAGED_RECORD, everywhere, type Scene, tellScene, USERS_TURN } from '../../../history/files/scenes.ts'
import { shellEffects } from '../../../history/files/shell/effects.ts'
import { pacer } from '../../../io/pacing.ts'
import { type Json, str, timeOf } from '../../../storage/shape.ts'
import { AGENT_TOOL, callsIn, EDIT_TOOLS, hasEnded, wasRefused } from '../calls.ts'
import type { Message } from '../conversation.ts'
import { commandIn, textOf } from '../messages.ts'
import { messageAt, type Where } from '../records.ts'
import type { Transcript } from '../transcript.ts'
import { actsOf, lingers, pathOf } from './calls.ts'
import type { Checkpoints } from './checkpoints.ts'

const LOADED = everywhere(RISK.named, 'a checkpoint may have been restored')
const UNWRITTEN = everywhere(RISK.named, 'a call that was cut off before it was recorded may have changed it')
const LINGERING = everywhere(RISK.possible, 'a command in the background may have changed it')

/** One node's testimony. */
export interface Told {
  opening: Testimony
  acts: Testimony[]
  closing: Testimony
  time: number
  /** When its last call ended. */
  endedAt: number
  /** The calls that start subagents, by their place in `acts`. */
  agents: { place: number; id: string | undefined }[]
  edited: string[]
  lingers: boolean
}

function sceneOf({ id, role, isOldest }: Message, where: Where, project: string | null): Scene {
  const record = (role === 'step' || role === 'command') && messageAt(where, id)
  if (!record) return { acts: [] }
  if (role === 'command') {
    const { command } = commandIn(record)
    const evidence = shellEffects({ command, cwd: project, output: null })
    return { acts: [{ label: `! ${command}`, isCommand: true, evidence }] }
  }
  const isUnwritten = callsIn(record).length === 0 && textOf(record.content) === ''
  return { acts: isUnwritten ? [{ label: 'A call', evidence: [UNWRITTEN] }] : actsOf(record, { project, isOldest }) }
}

/** Equal calls in one batch cannot be told apart. */
function keyedCalls(calls: readonly Json[], from: number): (KeyedCall | undefined)[] {
  const all = calls.map((call) => {
    const to = (hasEnded(call) ? timeOf(call.timestamp) : null) ?? Infinity
    return { key: callKey(call.name, call.args), from, to }
  })
  const twins = Map.groupBy(all, ({ key, to }) => `${key} ${to}`)
  return all.map((each) => (twins.get(`${each.key} ${each.to}`)?.length === 1 ? each : undefined))
}

export class Member {
  readonly transcript: Transcript
  readonly #told = new WeakMap<Where, Map<string, Told>>()

  constructor(transcript: Transcript) {
    this.transcript = transcript
  }

  /** Every node in file order, and what may have happened after the last. */
  async tell(isMain: boolean, checkpoints: Checkpoints | null): Promise<{ nodes: Told[]; after: Evidence[] }> {
    const { conversation, context, afterDamage } = this.transcript
    const { builder, shown } = conversation
    const labels = new Map(
      builder.graph({ project: context.project, branchMark: '' }).nodes.map((n) => [n.id, n.label]),
    )
    const rewinds = Map.groupBy(conversation.rewinds, ({ place }) => place)
    const [byMessage, pace] = [new Map<Message, Told>(), pacer()]
    let [finds, isLingering]: [Evidence[], boolean] = [[], false]
    for (let place = 0; place <= shown.length; place++) {
      const rewound = (rewinds.get(place) ?? []).flatMap(({ steps }) =>
        steps.flatMap((step) => byMessage.get(step)?.edited ?? []),
      )
      // Whether a rewind took the edits out of the files is not recorded.
      for (const path of new Set(rewound))
        finds.push({ type: 'suspicion', path, risk: RISK.likely, why: 'a rewind may have put it back' })
      if (afterDamage.has(place)) finds.push(DAMAGED_RECORD)
      const message = shown[place]
      const label = message && labels.get(message.id)
      if (!message || typeof label !== 'string') continue
      if (message.role === 'loaded') finds.push(LOADED)
      if (isMain && message.role === 'prompt') finds.push(USERS_TURN)
      if (isLingering) finds.push(LINGERING)
      const told = await this.#tellNode(message, label, checkpoints)
      byMessage.set(message, { ...told, opening: { ...told.opening, finds } })
      isLingering ||= told.lingers
      finds = []
      await pace()
    }
    return { nodes: [...byMessage.values()], after: finds }
  }

  async #tellNode(message: Message, label: string, checkpoints: Checkpoints | null): Promise<Told> {
    const [{ id, role, where, isOldest }, { ref, context }] = [message, this.transcript]
    const byId = this.#told.get(where) ?? new Map<string, Told>()
    const known = byId.get(`${role} ${id}`)
    if (known) return known
    const step: Json = (role === 'step' && messageAt(where, id)) || {}
    const [calls, time] = [callsIn(step), message.time ?? 0]
    const { opening, acts, closing } = tellScene(
      ref.id,
      { id, label },
      sceneOf.bind(null, message, where, context.project),
    )
    const trees = (await checkpoints?.ofStep(step, isOldest)) ?? []
    const edits = calls.filter(({ name, status }) => EDIT_TOOLS.has(name) && status === 'success')
    const keyed = keyedCalls(calls, time)
    const told: Told = {
      opening,
      acts: acts.map((act, place) => ({ ...act, keyed: keyed[place], finds: trees[place] && [trees[place].sight] })),
      closing,
      time,
      endedAt: Math.max(time, timeOf(calls.at(-1)?.timestamp) ?? 0),
      agents: calls.flatMap((call, place) =>
        (call.name === AGENT_TOOL || call.agentId) && !wasRefused(call) ? { place, id: str(call.agentId) } : [],
      ),
      edited: edits.flatMap((call) => pathOf(call, context.project) ?? []),
      lingers: calls.some(lingers),
    }
    this.#told.set(where, byId.set(`${role} ${id}`, told))
    return told
  }
}
