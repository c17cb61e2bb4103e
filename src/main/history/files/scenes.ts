// Turns what a node's records tell of files into testimony. The codec reads them plainly, content and all; what is kept
// holds no content, and reads the records again when it is asked for some.
import { Refusal } from '../../../shared/errors.ts'
import { oneLine } from '../labels.ts'
import type { Testimony } from './chronicle.ts'
import { type Evidence, RISK, type Risk, type Witness } from './evidence.ts'

const LABEL_LENGTH = 60

/** One tool call, or one command of the user's. */
export interface Act {
  label: string
  /** The ids that mean just this call, as a moment. */
  moments?: string[]
  /** It can change any file at any time while it runs, as a command or an unknown tool can. */
  isCommand?: boolean
  evidence: Evidence[]
}

export interface Scene {
  /** Suspicions of what happened before the node. */
  finds?: Evidence[]
  acts: Act[]
}

export interface ToldScene {
  opening: Testimony
  /** In the order of the scene's acts. */
  acts: Testimony[]
  closing: Testimony
}

export function everywhere(risk: Risk, why: string): Evidence {
  return { type: 'suspicion', path: '', risk, why }
}

export const USERS_TURN: Evidence = everywhere(RISK.possible, 'it may have been changed by hand')
export const DAMAGED_RECORD: Evidence = everywhere(RISK.named, 'a damaged record may have changed it')

/** The evidence of one node is asked for in a row. */
let latest: { read: () => Scene; scene: Scene } | undefined

function withoutContent(evidence: Evidence, read: () => Scene, act: number, place: number): Evidence {
  const { type, path } = evidence
  function again<T extends Evidence>(): T {
    if (latest?.read !== read) latest = { read, scene: read() }
    const found = latest.scene.acts[act]?.evidence[place]
    if (found?.type !== type || found.path !== path)
      throw new Refusal('The history has changed on disk since it was read. Open it again.')
    return found as T
  }
  if (evidence.type === 'glimpse') return { ...evidence, fits: (text) => again<typeof evidence>().fits(text) }
  if (evidence.type === 'change') {
    const edit = evidence.edit && (() => again<typeof evidence>().edit?.() ?? null)
    return { ...evidence, edit, stated: evidence.stated && (() => again<typeof evidence>().stated?.() ?? null) }
  }
  if (evidence.type !== 'sight' || evidence.content === 'absent') return evidence
  return {
    ...evidence,
    content() {
      const { content } = again<typeof evidence>()
      return content === 'absent' ? null : content()
    },
  }
}

/** For a codec that keeps its own order of events. `read` must give the same evidence each time. */
export function keptEvidence(read: () => Evidence[]): Evidence[] {
  const scene = (): Scene => ({ acts: [{ label: '', evidence: read() }] })
  return read().map((each, place) => withoutContent(each, scene, 0, place))
}

export function witnessOf(actor: string, record: string, label: string): Witness {
  return { record, label: oneLine(label, LABEL_LENGTH), actor }
}

/** `read` must give the same scene each time. `first` is that scene, where it is at hand. */
export function tellScene(
  actor: string,
  node: { id: string; label: string },
  read: () => Scene,
  first = read(),
): ToldScene {
  const { finds, acts } = first
  const by = witnessOf(actor, node.id, node.label)
  return {
    opening: { by, startsStep: true, finds },
    acts: acts.map(({ label, moments, isCommand, evidence }, act) => ({
      by: { ...by, label: oneLine(label, LABEL_LENGTH), isCommand },
      startsStep: false,
      moments,
      evidence: evidence.map((each, place) => withoutContent(each, read, act, place)),
    })),
    closing: { by, startsStep: false },
  }
}
