// A history's identity is its source and id, which are the same in every store, kept copy and bundle that has it.

import { sha256 } from '../io/files.ts'

export const identityOf = (source: string, id: string): string => `${source} ${id}`
/** A hash that identifies a history in places where its id should not appear. */
export const identityHash = (source: string, id: string): string => sha256(identityOf(source, id)).slice(0, 20)
