// For each line of a file as it is now, the step that wrote it, in any history.
import type { LogEntry } from './file-log.ts'

export type BlamedStep = Pick<LogEntry, 'key' | 'node' | 'time' | 'path' | 'label' | 'prompt'>

export interface FileBlame {
  path: string
  /** `step` is an index into `steps`, or null where no history is known to have written the line. */
  lines: { text: string; step: number | null }[]
  steps: BlamedStep[]
  /** Why some histories could not be read. */
  failures: string[]
}
