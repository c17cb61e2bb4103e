// Decides whether a new copy may replace an earlier one. If in doubt, both are kept.
import { Refusal } from '../../shared/errors.ts'
import { codecOf } from '../codecs/index.ts'
import type { CopyPlace } from '../library/copies/copy-refs.ts'
import { refsIn } from '../library/copies/copy-refs.ts'
import { startsWith } from '../vault/copies/chunking.ts'
import type { Manifest } from '../vault/copies/manifest.ts'

/** Whether every byte of `earlier` is still in `now`, at the same position. */
export function hasOnlyGrown(earlier: Manifest, now: Manifest): boolean {
  const files = new Map(now.files.map((file) => [file.path, file]))
  return earlier.files.every(({ path, chunks, isShared }) => {
    const file = files.get(path)
    return file !== undefined && (isShared || startsWith(file.chunks, chunks))
  })
}

/**
 * Without `withLast`, each history's last node is left out, because in a running history it can be a placeholder that
 * is replaced later.
 */
async function nodesIn(place: CopyPlace, withLast: boolean): Promise<Set<string>> {
  const names = new Set<string>()
  for (const ref of await refsIn(place)) {
    const { nodes } = (await codecOf(ref).open(ref)).graph
    names.add(ref.id)
    for (const { id, aliases = [], kind, label } of withLast ? nodes : nodes.slice(0, -1)) {
      // Some sources use sequence numbers as ids, so a different record can have the same id. The label tells them
      // apart.
      const distinguishingLabel = kind === 'prompt' || kind === 'version' ? label : ''
      for (const name of withLast ? [id, ...aliases] : [id]) names.add(`${ref.id} ${name} ${distinguishingLabel}`)
    }
  }
  return names
}

export async function hasEveryNode(earlier: CopyPlace, now: CopyPlace): Promise<boolean> {
  try {
    return (await nodesIn(earlier, false)).isSubsetOf(await nodesIn(now, true))
  } catch (error) {
    if (error instanceof Refusal) return false
    throw error
  }
}
