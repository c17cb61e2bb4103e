// What one record of a transcript tells of files, before it is set among the records of other transcripts.
import type { EventBatch } from '../../../files/event-log.ts'
import type { Risk } from '../../../files/events.ts'
import { oneLine } from '../../../history/labels.ts'
import type { Base } from './checkpoints.ts'

const LABEL_LENGTH = 60

export interface RecordBatch extends EventBatch {
  /** Never less than that of the note before. */
  time: number
  base: Base
  isPrompt?: boolean
  edit?: { path: string; callRecord: string; hasFailed: boolean }
}

/** A call that starts a subagent, and the places of its two notes. */
export interface Spawn {
  from: number
  /** Only where the call waited for the agent. */
  to?: number
  agent?: string
  /** What to assume if the agent's transcript is missing. */
  risk: Risk
}

export const labelOf = (text: string): string => oneLine(text, LABEL_LENGTH)
