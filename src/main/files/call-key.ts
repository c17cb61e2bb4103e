import { sha256 } from '../io/files.ts'

/** Stands for a call in a recording, where the tool's hooks are told its name and input but not its id. */
export function callKey(name: unknown, input: unknown): string {
  return sha256(JSON.stringify([name, input])).slice(0, 16)
}

/** Equal calls have one key, so it means this call only while that ran. */
export interface KeyedCall {
  key: string
  from: number
  to: number
}
