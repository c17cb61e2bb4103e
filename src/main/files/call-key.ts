import { sha256 } from '../io/files.ts'

/** Identifies a call in a recording, for a tool whose hooks receive the call's name and input but not its id. */
export function callKey(name: unknown, input: unknown): string {
  return sha256(JSON.stringify([name, input])).slice(0, 16)
}

/** Identical calls share a key, so the key identifies this call only between the times `from` and `to`. */
export interface KeyedCall {
  key: string
  from: number
  to: number
}
