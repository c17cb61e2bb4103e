// An edit of a file's text, in the two forms that the file history uses.
import type { DiffLine } from '../../shared/diff.ts'
import type { Resolver } from './conflict.ts'

/** The result of an edit on a text that it does not apply to. */
export const MISMATCH = Symbol('mismatch')

/** Applies an edit to a whole text, which has LF endings and no BOM. Null means that the result cannot be known. */
export interface Edit {
  forward(before: string): string | null | typeof MISMATCH
  backward(after: string): string | null | typeof MISMATCH
}

/** An edit as its call states it. It can be shown and undone without the file's content at the time of the edit. */
export interface StatedEdit {
  lines(): DiffLine[]
  /**
   * Takes the edit out of a text with LF endings. Asks `resolver` where later work changed its lines, and throws a
   * `Refusal` where it cannot be taken out for another reason. Absent where the position can never be certain.
   */
  undo?(text: string, resolver: Resolver): string
  /** A sentence on what `undo` may leave in place. */
  caveat?: string
  /** For an edit that records each line's own ending: `undo` for a text with any endings, and whether they differ. */
  exact?: { undo(text: string, resolver: Resolver): string; isMixed: boolean }
}
