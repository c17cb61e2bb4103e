// Separates what an edit call did to a file from whatever else changed between the same two states.
import { Refusal } from '../../../shared/errors.ts'
import { sha256 } from '../../io/files.ts'
import type { Change } from '../events.ts'
import type { SnapshotFile } from '../snapshot.ts'
import { decode, encode } from '../text-form.ts'
import { type WritingCall, writesTo } from './writing-calls.ts'

/** The call's edits of the file. Empty unless they are all that it did to the file. */
export function editsOf(call: WritingCall, path: string): Change[] {
  const writes = writesTo(call, path)
  const edits = writes.flatMap((write) => (write.type === 'change' && write.edit && !write.movedFrom ? write : []))
  return edits.length === writes.length ? edits : []
}

function refuseConflict(): never {
  throw new Refusal('The edit was not found in the file’s content after the call.')
}

function undone(text: string, edits: readonly Change[]): string | undefined {
  let current = text
  for (const { edit, stated } of edits.toReversed()) {
    const exact = edit?.()?.backward(current)
    const earlier = exact ?? stated?.()?.undo?.(current, refuseConflict)
    if (typeof earlier !== 'string') return undefined
    current = earlier
  }
  return current
}

function redone(text: string, edits: readonly Change[]): unknown {
  return edits.reduce<unknown>(
    (current, { edit }) => (typeof current === 'string' ? edit?.()?.forward(current) : current),
    text,
  )
}

/**
 * The file `after` without `edits`. That is `before` itself if the edits explain the whole difference. Undefined if
 * they cannot be found in it, as when a formatter has rewritten their lines.
 */
export async function withoutEdits(
  before: SnapshotFile,
  after: SnapshotFile,
  edits: readonly Change[],
): Promise<SnapshotFile | undefined> {
  if (before.kind !== 'file' || after.kind !== 'file') return undefined
  try {
    const { text: first, bom: firstBom } = decode(await before.read())
    // A tool that edits a file in another encoding can also rewrite its bytes that are not UTF-8.
    if (!firstBom) return undefined
    const { text, bom, endings } = decode(await after.read())
    if (redone(first, edits) === text) return before
    const earlier = undone(text, edits)
    if (earlier === first) return before
    if (earlier === undefined || !bom || !endings) return undefined
    const bytes = encode(earlier, { bom, endings })
    const content = {
      version: sha256(bytes),
      hashing: undefined,
      textLength: earlier.length,
      origin: 'derived',
      readLike: undefined,
    } as const
    const readLike: SnapshotFile['readLike'] =
      after.readLike &&
      ((disk) => {
        const form = decode(after.readLike?.(disk).bytes ?? bytes)
        return { bytes: encode(earlier, { bom: form.bom ?? bom, endings: form.endings ?? endings }) }
      })
    return { ...before, ...content, readLike, read: async () => bytes }
  } catch (error) {
    if (error instanceof Refusal) return undefined
    throw error
  }
}
