import { Refusal } from '../../shared/errors.ts'
import { counted } from '../../shared/format.ts'
import type { Conflict } from '../../shared/restore.ts'

/** A change cannot be taken out of a file, since later work touched the same lines. */
export class Conflicting extends Refusal {
  readonly conflicts: Conflict[]

  constructor(conflicts: Conflict[]) {
    super(`Later work changed the same lines, in ${counted(conflicts.length, 'place')}.`)
    this.conflicts = conflicts
  }
}
