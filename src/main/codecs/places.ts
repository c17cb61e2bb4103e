// Helpers for the `detect` function of every codec.
import { basename } from 'node:path'
import { isFolder, namesIn } from '../io/files.ts'
import type { Place } from './codec.ts'

/** `history.jsonl` is excluded: it holds every prompt that the user ever typed into a tool. */
const RECORD_NAME = /^(?!history\.jsonl$).*\.(jsonl|ndjson|\w*bundle)\b/i
// `.json` is excluded, because tools keep credentials in such files.
const PLAIN_NAME = /^[^.]+$|\.(txt|log|bak|old|orig|bin|dat)$/i
const PRIVATE_NAME = /^(id_|\.)|credential|secret|token|passw|auth|key/i
/** These folders hold programs' private data, and nobody saves a renamed copy of a history there. */
const IN_PROGRAM_FOLDER = /[\\/](\.[^\\/]+|AppData|Application Support)[\\/]/

/** Whether a file could be a renamed history, judging by its path. This keeps the search from opening private files. */
export function worthSniffing({ path, chosen }: Place): boolean {
  const name = basename(path)
  if (chosen || RECORD_NAME.test(name)) return true
  return PLAIN_NAME.test(name) && !PRIVATE_NAME.test(name) && !IN_PROGRAM_FOLDER.test(path)
}

/** Describes a store's path as if the user had just opened it, so that detection can be run on it again. */
export function chosenPlace(path: string): Place {
  return { path, chosen: true, names: isFolder(path) ? new Set(namesIn(path)) : null }
}
