import type { FileEntry } from '../../shared/views.ts'

/** How a file's content is known, in a word or two. A doubt outweighs where the bytes came from. */
export function certaintyOf({ origin, doubt }: Pick<FileEntry, 'origin' | 'doubt'>): string {
  return doubt ? `${doubt.seen} seen` : (origin ?? 'unknown')
}
