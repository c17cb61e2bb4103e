// The notes that go into a bundle.
import type { Library } from '../library/library.ts'
import type { ListedHistory } from '../library/listed-history.ts'
import { openWithFiles } from '../library/opening.ts'
import { forSharing } from '../review/comments/quotes.ts'
import { SharingRule } from '../review/sharing/rule.ts'
import { type StoredNotes, withoutPersonal } from '../vault/notes.ts'
import type { StoredComments } from '../vault/review-notes.ts'

export async function notesToBundle(
  library: Library,
  family: readonly ListedHistory[],
  signal: AbortSignal | undefined,
): Promise<StoredNotes[]> {
  const all: StoredNotes[] = []
  for (const member of family) {
    const notes = library.notes.stored(member.ref)
    if (!notes) continue
    const comments: StoredComments = new Map()
    let rule: SharingRule | undefined
    for (const [id, comment] of notes.comments) {
      rule ??= await SharingRule.of((await openWithFiles(library, member, { signal })).files, library.options.host)
      comments.set(id, comment && (await forSharing(comment, rule)))
    }
    all.push({ ...withoutPersonal(notes), comments })
  }
  return all
}
