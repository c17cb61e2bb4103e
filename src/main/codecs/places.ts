import { Refusal } from '../../shared/errors.ts'
import { confined, isFolder, namesIn } from '../io/files.ts'
import type { Place } from './codec.ts'

/** A store's path as if the user had just opened it, to recognise it again. */
export function chosenPlace(path: string): Place {
  return { path, chosen: true, names: isFolder(path) ? new Set(namesIn(path)) : null }
}

/** As `confined`, but null for what is missing or leads out of `root`. */
export function pathInside(root: string, ...parts: string[]): string | null {
  try {
    return confined(root, ...parts)
  } catch (error) {
    if (error instanceof Refusal) return null
    throw error
  }
}
