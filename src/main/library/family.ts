// Finds the ancestors and descendants of a history. A summary only has the parent's id.
import { flatten, nearest, nest } from '../../shared/nesting.ts'
import type { Library } from './library.ts'
import type { ListedHistory } from './listed-history.ts'

function parentOf(library: Library, child: ListedHistory): ListedHistory | undefined {
  const [entry] = library.entries([child])
  if (!entry?.parent) return undefined
  const parent = nearest(library.entries(library.all().filter(({ ref }) => ref.id === entry.parent)), entry)
  return parent && library.get(parent.key)
}

/** The history followed by its ancestors, as far as they have been summarized. */
export function lineageOf(library: Library, history: ListedHistory): ListedHistory[] {
  const lineage = new Set([history])
  // A set's iterator also visits members added during the loop, and a cycle ends the loop because it adds nothing.
  for (const member of lineage) lineage.add(parentOf(library, member) ?? member)
  return [...lineage]
}

/** Depth first, and oldest first among siblings. */
export async function descendantsOf(library: Library, history: ListedHistory): Promise<ListedHistory[]> {
  const sameSource = library.all().filter(({ ref }) => ref.source === history.ref.source)
  await library.summarize(sameSource)
  const everyone = flatten(nest(library.entries(sameSource)).flatMap(([, roots]) => roots))
  const children = everyone.find(({ entry }) => entry.key === history.key)?.children ?? []
  return flatten(children).flatMap(({ entry }) => library.get(entry.key) ?? [])
}

/** The histories, all their ancestors, and every descendant of those ancestors. */
export function withFamilies(library: Library, histories: readonly ListedHistory[]): ListedHistory[] {
  const keys = new Set(histories.map(({ key }) => key))
  const sources = new Set(histories.map(({ ref }) => ref.source))
  const roots = nest(library.entries(library.all().filter(({ ref }) => sources.has(ref.source)))).flatMap(
    ([, all]) => all,
  )
  const families = roots.map((root) => flatten([root]).map(({ entry }) => entry.key))
  return families
    .filter((family) => family.some((key) => keys.has(key)))
    .flatMap((family) => family.flatMap((key) => library.get(key) ?? []))
}
