// The extension pi-subagents keeps each child as a session of its own, in a folder named after its parent's file.
import { basename, dirname } from 'node:path'
import { filesAt } from '../../io/files.ts'
import { arr, type Json, obj, str } from '../../storage/shape.ts'
import type { FileRef } from '../history-files.ts'
import { sessions } from './stores.ts'

export interface Child {
  /** The child's entry in the result's `details.results`. */
  result: Json
  /** Null if its file is not in the store. */
  ref: FileRef | null
}

/** The recorded path can be from another home, so only its end is used, and it is looked up beside the parent's file. */
function sessionAt(parentFile: string, recorded: string): FileRef | null {
  const names = recorded.split(/[\\/]/)
  const folder = names.lastIndexOf(basename(parentFile, '.jsonl'))
  const isSibling = names.at(-2) === basename(dirname(parentFile))
  const [path] = folder >= 0 || isSibling ? filesAt(dirname(parentFile), ...names.slice(folder)) : []
  return path && path !== parentFile ? sessions.refAt(path) : null
}

/** The children that a tool result of the session in `parentFile` reports. */
export function childrenIn({ details }: Json, parentFile: string): Child[] {
  return arr(obj(details).results)
    .map(obj)
    .map((result) => {
      const recorded = str(result.sessionFile)
      return { result, ref: recorded?.endsWith('.jsonl') ? sessionAt(parentFile, recorded) : null }
    })
}
