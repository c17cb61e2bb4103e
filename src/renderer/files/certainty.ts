import type { FileEntry } from '../../shared/views.ts'

/** Returns a short label for how a file's content is known. A `doubt` takes precedence over the `origin`. */
export function certaintyOf({ origin, doubt }: Pick<FileEntry, 'origin' | 'doubt'>): string {
  return doubt ? `${doubt.seen} seen` : (origin ?? 'unknown')
}
