// The lines that a comment quotes are recorded content, so the rule on what leaves the machine applies to them.
import { randomBytes } from 'node:crypto'
import { Refusal } from '../../../shared/errors.ts'
import type { ReviewComment } from '../../../shared/review.ts'
import type { FileHistory } from '../../files/file-history.ts'
import { exactFile } from '../files/exact-file.ts'
import { textLines } from '../files/moved-lines.ts'
import type { SharingRule } from '../sharing/rule.ts'

/** The comment without its quote, unless the file's content may leave the machine. */
export async function forSharing(comment: ReviewComment, rule: SharingRule): Promise<ReviewComment> {
  const isShared = (await rule.whyWithheld(comment.path)) === undefined && (await rule.isChanged(comment.path))
  return isShared ? comment : { ...comment, quote: [] }
}

/** A new comment on `place`, which is FILE:LINE or FILE:FIRST-LAST in the files as the history left them. */
export async function commentAt(history: FileHistory, place: string, text: string): Promise<ReviewComment> {
  const [, name, first, last = first] = /^(.+):(\d+)(?:-(\d+))?$/s.exec(place) ?? []
  if (name === undefined) throw new Refusal(`${place} is not FILE:LINE or FILE:FIRST-LAST.`)
  const { path, bytes } = await exactFile(history, history.tree.history.graph.head ?? '', name, 'after')
  const lines = textLines(bytes)
  const from = Number(first)
  const to = Number(last)
  if (from < 1 || to < from || to > lines.length)
    throw new Refusal(`${place} is not in the file, whose last line is ${lines.length}.`)
  const id = randomBytes(4).toString('hex')
  return { id, path, side: 'after', from, to, quote: lines.slice(from - 1, to), text, time: Date.now() }
}
