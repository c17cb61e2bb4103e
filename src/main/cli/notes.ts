import type { LibraryEntry } from '../../shared/library.ts'
import { linkTo } from '../../shared/links.ts'
import type { Engine } from '../engine/engine.ts'
import type { CommonOptions } from './options.ts'
import { print, printJson, printText } from './terminal.ts'

export async function printNotes({ source, id, note, receivedNote, bookmarks = [] }: LibraryEntry): Promise<void> {
  for (const [heading, text] of Object.entries({ 'Note:': note, 'Note in the bundle:': receivedNote })) {
    if (!text) continue
    await print(['bold', heading])
    await printText(text, '  ')
  }
  for (const { node, text } of bookmarks) {
    await print(['bold', 'Bookmark: '], linkTo({ source, id, node }))
    if (text) await printText(text, '  ')
  }
}

async function report(entry: LibraryEntry, { json }: CommonOptions): Promise<void> {
  const { source, id, title, toolTitle = title, starred = false, note = null, bookmarks = [] } = entry
  const linked = bookmarks.map((each) => ({ ...each, link: linkTo({ source, id, node: each.node }) }))
  if (json) return printJson({ source, id, title, toolTitle, starred, note, bookmarks: linked })
  await print(['yellow', starred ? '★ ' : ''], ['bold', title])
  await printNotes(entry)
}

export async function note(
  engine: Engine,
  id: string,
  text: string | undefined,
  options: CommonOptions & { name?: string; star?: boolean },
): Promise<void> {
  const change = { note: text, name: options.name, starred: options.star }
  const isChange = Object.values(change).some((value) => value !== undefined)
  await report(await (await engine.keeping()).changeNotes(id, options.in, isChange ? change : null), options)
}

export async function bookmark(
  engine: Engine,
  id: string,
  spelling: string,
  text: string | undefined,
  options: CommonOptions & { remove?: boolean },
): Promise<void> {
  const { tree, entry } = await engine.open(id, options.in)
  // A bookmark's node may no longer exist, so an exact match among the bookmarks is tried first.
  const node = entry.bookmarks?.some((each) => each.node === spelling) ? spelling : tree.node(spelling).id
  const words = text ?? entry.bookmarks?.find((each) => each.node === node)?.text ?? ''
  const change = { bookmark: { node, text: options.remove ? null : words } }
  await report(await (await engine.keeping()).changeNotes(id, options.in, change), options)
}
