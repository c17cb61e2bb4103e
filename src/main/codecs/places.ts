// What every codec's `detect` asks of a place.
import { basename } from 'node:path'
import { isFolder, namesIn } from '../io/files.ts'
import type { Place } from './codec.ts'

/** `history.jsonl` is all that was ever typed at a tool. */
const RECORD_NAME = /^(?!history\.jsonl$).*\.(jsonl|ndjson|\w*bundle)\b/i
// No `.json`: that is where tools keep credentials.
const PLAIN_NAME = /^[^.]+$|\.(txt|log|bak|old|orig|bin|dat)$/i
const PRIVATE_NAME = /^(id_|\.)|credential|secret|token|passw|auth|key/i
/** Programs keep their own things there, and nobody saves a copy there under a new name. */
const IN_PROGRAM_FOLDER = /[\\/](\.[^\\/]+|AppData|Application Support)[\\/]/

/** Whether a file's path leaves room for it to be a renamed record file. Keeps a search out of private files. */
export function worthSniffing({ path, chosen }: Place): boolean {
  const name = basename(path)
  if (chosen || RECORD_NAME.test(name)) return true
  return PLAIN_NAME.test(name) && !PRIVATE_NAME.test(name) && !IN_PROGRAM_FOLDER.test(path)
}

/** A store's path as if the user had just opened it, to recognise it again. */
export function chosenPlace(path: string): Place {
  return { path, chosen: true, names: isFolder(path) ? new Set(namesIn(path)) : null }
}
