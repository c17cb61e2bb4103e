// Turns a review into a prompt for the agent: the open comments, and what has happened to its changes on disk.
import { isAgents, type Reverted } from '../../../shared/changes.ts'
import type { DiffLine } from '../../../shared/diff.ts'
import { inReadingOrder, placeOf, type ReviewComment, type ReviewPrompt } from '../../../shared/review.ts'
import type { AuthoredPair } from '../../files/authors/authors.ts'
import type { FileHistory } from '../../files/file-history.ts'
import { toLf } from '../../files/text-form.ts'
import { mapPaced } from '../../io/pacing.ts'
import { fenced, printable } from '../../io/printable.ts'
import { changeSetOf } from '../changes/change-set.ts'
import { revertedAmong } from '../changes/reverted.ts'
import { bytesOf, diffBytes, textOf } from '../files/content.ts'
import { diskFilesIn } from '../files/disk.ts'
import { findLines, textLines } from '../files/moved-lines.ts'
import { doerOf, isHarness } from '../files/pair-notes.ts'
import type { SharingRule } from '../sharing/rule.ts'
import { forSharing } from './quotes.ts'

const MOST_QUOTED_LINES = 40
const SIGNS = { added: '+', removed: '-', context: ' ', gap: '@@ ' }

/** The folder that holds the files now. `isProject` is false for one that the user chose instead of the project. */
export interface WorkingFolder {
  path: string
  isProject: boolean
}

/** What limits the file content in a prompt, which goes to a model. */
export interface Quoting {
  rule: SharingRule
  /** Returns the lines with their secrets masked. */
  mask(lines: readonly string[]): string[]
}

/** Null if there is no such file, and undefined if it cannot be read. */
async function onDisk(folder: WorkingFolder | null, path: string): Promise<Buffer | null | undefined> {
  const [file] = folder ? diskFilesIn(folder.path, [path]) : []
  return file && bytesOf(file).catch(() => undefined)
}

function excerpt(lines: readonly string[], language = ''): string {
  const more = lines.length - MOST_QUOTED_LINES
  return fenced([...lines.slice(0, MOST_QUOTED_LINES), ...(more > 0 ? [`… ${more} more`] : [])].join('\n'), language)
}

/** The agent reads the file on disk, so the comment gets the line numbers that its lines have there. */
async function commentText(
  comment: ReviewComment,
  folder: WorkingFolder | null,
  { rule, mask }: Quoting,
): Promise<string> {
  const { path, side, from, quote, text } = comment
  const disk = side === 'after' && quote.length > 0 ? await onDisk(folder, path) : undefined
  const line = disk === undefined ? undefined : findLines(textLines(disk), quote, from)
  const place = placeOf(line ? { path, from: line, to: line + quote.length - 1 } : comment)
  const remark =
    side === 'before'
      ? ' (lines of the earlier version)'
      : line === null
        ? ' (these lines have changed or moved since)'
        : ''
  const shared = (await forSharing(comment, rule)).quote
  return [place + remark, ...(shared.length > 0 ? [excerpt(mask(shared))] : []), text.trim()].join('\n')
}

/** A transcript may not record line endings, so they are ignored. */
function withLf(bytes: Buffer | null): Buffer | null {
  const text = bytes && textOf(bytes)
  return text === null ? bytes : Buffer.from(toLf(text).replace(/^\ufeff/, ''))
}

/** How the disk differs from the file as the history left it. Undefined if it does not, or if that is not known. */
async function differenceOnDisk(pair: AuthoredPair, folder: WorkingFolder): Promise<DiffLine[] | undefined> {
  const left = pair.unknown?.after ? undefined : await bytesOf(pair.after).catch(() => undefined)
  const disk = await onDisk(folder, pair.path)
  // A file that another folder lacks may never have been there.
  if (left === undefined || disk === undefined || (disk === null && !folder.isProject)) return undefined
  const was = withLf(left)
  const is = withLf(disk)
  if (was && is ? was.equals(is) : was === is) return undefined
  const diff = diffBytes(was, is, false)
  return diff.type === 'text' ? diff.lines : []
}

async function revertText(
  pair: AuthoredPair,
  reverted: Reverted | undefined,
  folder: WorkingFolder,
  { rule, mask }: Quoting,
): Promise<string | undefined> {
  const { path, from, change, unknown } = pair
  if (reverted?.isWhole) {
    const effect = { added: 'The file is deleted.', deleted: 'The file is back.', modified: '' }[change ?? 'modified']
    return `${path}: I reverted your whole change. ${from === undefined ? effect : `The file is ${from} again.`}`.trim()
  }
  const lines = await differenceOnDisk(pair, folder)
  if (!reverted && !lines) return undefined
  const calls = unknown ? (reverted?.parts.map((part) => pair.calls()[part]?.label) ?? []) : []
  // Reverting a step can take out only part of a hunk, which looks the same as an edit by hand.
  const what = reverted
    ? `I reverted part of your change${calls.length > 0 ? ` (${calls.join('; ')})` : ''}.`
    : 'It has changed since your last edit, by a revert or by other work.'
  if (!lines?.length || (await rule.whyPairIsWithheld(pair))) return `${path}: ${what}`
  // The user may have put a real key where the agent left a placeholder.
  const texts = mask(lines.map(({ text }) => text))
  const diff = lines.map(({ type }, index) => SIGNS[type] + texts[index])
  return `${path}: ${what} From your version to the file now:\n${excerpt(diff, 'diff')}`
}

async function revertTexts(history: FileHistory, folder: WorkingFolder, quoting: Quoting): Promise<string[]> {
  const { pairs } = await changeSetOf(history, { of: 'history' })
  const own = pairs.filter((pair) => !isHarness(pair) && isAgents({ doer: doerOf(pair) }))
  const reverted = new Map((await revertedAmong(own, folder.path, folder.isProject)).map((each) => [each.path, each]))
  const texts = await mapPaced(own, (pair) => revertText(pair, reverted.get(pair.path), folder, quoting))
  return texts.filter((text) => text !== undefined)
}

export async function reviewPrompt(
  history: FileHistory,
  comments: readonly ReviewComment[],
  folder: WorkingFolder | null,
  quoting: Quoting,
): Promise<ReviewPrompt> {
  const open = inReadingOrder(comments.filter(({ resolved }) => !resolved))
  const texts = await mapPaced(open, (comment) => commentText(comment, folder, quoting))
  const reverts = folder && (await revertTexts(history, folder, quoting))
  const sections = [
    ...(texts.length > 0 ? ['I reviewed your changes. Please address these comments.', ...texts] : []),
    ...(reverts?.length
      ? ['These files are no longer as you left them. Read them again, and do not redo what was reverted.', ...reverts]
      : []),
  ]
  // The prompt is pasted into a terminal, which would act on control characters.
  return { text: printable(sections.join('\n\n')), comments: open.length, reverted: reverts?.length ?? null }
}
