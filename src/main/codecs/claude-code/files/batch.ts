// The file events of one record of a transcript.
import type { EventBatch } from '../../../files/event-log.ts'
import { oneLine } from '../../../history/labels.ts'
import type { Base } from './checkpoints.ts'

const LABEL_LENGTH = 60

export interface RecordBatch extends EventBatch {
  /** Never less than that of the batch before. */
  time: number
  base: Base
  edit?: { path: string; callRecord: string; hasFailed: boolean }
}

export const labelOf = (text: string): string => oneLine(text, LABEL_LENGTH)
