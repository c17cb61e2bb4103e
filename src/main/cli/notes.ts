import { Refusal } from '../../shared/errors.ts'
import type { LibraryEntry } from '../../shared/library.ts'
import { linkTo } from '../../shared/links.ts'
import type { NotesChange } from '../../shared/notes.ts'
import { inReadingOrder, placeOf, type ReviewComment } from '../../shared/review.ts'
import type { Engine } from '../engine/engine.ts'
import type { CommonOptions } from './options.ts'
import { print, printJson, printText, warn } from './terminal.ts'

export async function printNotes({
  source,
  id,
  note,
  receivedNote,
  bookmarks = [],
  comments = [],
}: LibraryEntry): Promise<void> {
  for (const [heading, text] of Object.entries({ 'Note:': note, 'Note in the bundle:': receivedNote })) {
    if (!text) continue
    await print(['bold', heading])
    await printText(text, '  ')
  }
  for (const { node, text } of bookmarks) {
    await print(['bold', 'Bookmark: '], linkTo({ source, id, node }))
    if (text) await printText(text, '  ')
  }
  for (const comment of inReadingOrder(comments)) {
    await print(['bold', 'Comment: '], placeOf(comment), [
      'dim',
      `  ${comment.id}${comment.resolved ? ', resolved' : ''}`,
    ])
    await printText(comment.text, '  ')
  }
}

async function report(entry: LibraryEntry, { json }: CommonOptions): Promise<void> {
  const { source, id, title, toolTitle = title, starred = false, note = null, bookmarks = [], comments = [] } = entry
  const linked = bookmarks.map((each) => ({ ...each, link: linkTo({ source, id, node: each.node }) }))
  if (json) return printJson({ source, id, title, toolTitle, starred, note, bookmarks: linked, comments })
  await print(['yellow', starred ? '★ ' : ''], ['bold', title])
  await printNotes(entry)
}

interface NoteOptions extends CommonOptions {
  name?: string
  star?: boolean
  on?: string
  resolve?: string
  remove?: string
  prompt?: boolean
}

async function printPrompt(engine: Engine, id: string, options: CommonOptions): Promise<void> {
  const prompt = await engine.reviewPrompt(await engine.open(id, options.in))
  if (options.json) return printJson(prompt)
  if (prompt.reverted === null) warn('The project is not on this machine, so reverted changes are not listed.')
  if (prompt.text === '') warn('There is no open comment, and no change is known to be reverted.')
  else await printText(prompt.text, '')
}

async function commentChange(
  engine: Engine,
  id: string,
  text: string | undefined,
  options: NoteOptions,
): Promise<NotesChange> {
  const { on, resolve, remove } = options
  if (on === undefined && resolve === undefined && remove === undefined) return {}
  const opened = await engine.open(id, options.in)
  function named(name: string): ReviewComment {
    const comment = opened.entry.comments?.find((each) => each.id === name)
    if (!comment) throw new Refusal(`The history has no comment ${name}. \`backtrail note ID\` lists them.`)
    return comment
  }
  const comments: ReviewComment[] = resolve === undefined ? [] : [{ ...named(resolve), resolved: true }]
  if (on !== undefined) {
    if (!text?.trim()) throw new Refusal('A comment needs a text.')
    comments.push(await engine.commentAt(opened, on, text))
  }
  return { comments, removedComment: remove === undefined ? undefined : named(remove).id }
}

export async function note(engine: Engine, id: string, text: string | undefined, options: NoteOptions): Promise<void> {
  if (options.prompt && text !== undefined) throw new Refusal('--prompt only prints, and takes no text.')
  if (options.prompt) return printPrompt(engine, id, options)
  const note = options.on === undefined ? text : undefined
  const change = {
    note,
    name: options.name,
    starred: options.star,
    ...(await commentChange(engine, id, text, options)),
  }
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
