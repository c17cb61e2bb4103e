// The file events of a Bash call: from its command, from the diff that Claude Code can add, and from its hint of stale
// reads.
import type { Edit, StatedEdit } from '../../../files/edit.ts'
import type { FileEvent } from '../../../files/events.ts'
import { type Hunk, hunksOf, patchEdit } from '../../../files/hunks.ts'
import { shellEffects } from '../../../files/shell/effects.ts'
import { shellReads } from '../../../files/shell/reads.ts'
import { statedHunks } from '../../../files/stated.ts'
import { lazyEvents } from '../../../files/step-events.ts'
import { type Content, writtenContent } from '../../../files/text-form.ts'
import { resolvePath } from '../../../history/paths.ts'
import { arr, type Json, obj, str } from '../../../storage/shape.ts'
import { CURRENT_VERSION, type Exchange, isOlder, type Reload } from './exchange.ts'

const STALE_HINT = /previously read: (.+?)(?: and \d+ more)?\. Call Read before editing/
const LONGEST_OUTPUT = 30_000
const NOT_OUTPUT =
  /<persisted-output>|<system-reminder>|\[\d+ \w+ truncated\]|^\(\w+ completed with no output\)$|^Shell cwd was reset/m

const diffedFiles = ({ detail }: Exchange): Json[] => arr(obj(detail.bashEditDiff).files).map(obj)

/** Null where the diff is cut short, or shows bytes that are not UTF-8. */
function linesOf(file: Json): string[] | null {
  const lines = arr(file.hunks).flatMap((hunk) => arr(obj(hunk).lines).map((line) => str(line) ?? ''))
  return lines.length > 0 && hunksOf(file.hunks) && !lines.some((line) => line.includes('\ufffd')) ? lines : null
}

/** The full content of a file that was created or deleted, from its diff. */
function wholeOf(file: Json): Content | null {
  const lines = linesOf(file)
  const lacksFinalNewline = lines?.at(-1)?.startsWith('\\')
  // A symbolic link is shown as one line without a newline.
  if (!lines || (lacksFinalNewline && lines.length === 2) || lines.some((line) => line.startsWith(' '))) return null
  const text = lines.flatMap((line) => (line.startsWith('\\') ? [] : line.slice(1))).join('\n')
  return writtenContent(lacksFinalNewline ? text : `${text}\n`)
}

function editOf(file: Json): Edit | null {
  const lines = linesOf(file)
  const hunks = hunksOf(file.hunks)
  if (!lines || !hunks || lines.some((line) => /^[+-]\ufeff/.test(line))) return null
  // The diff of a changed file hides CR, so a change of line endings alone looks like none.
  const looksAlike = ({ before, after }: Hunk): boolean =>
    before.lacksFinalNewline === after.lacksFinalNewline && before.lines.join('\n') === after.lines.join('\n')
  return hunks.some(looksAlike) ? null : patchEdit(hunks)
}

function statedOf(file: Json): StatedEdit | null {
  const hunks = editOf(file) && hunksOf(file.hunks)
  return hunks && statedHunks(hunks)
}

function diffEvents(path: string, { created, deleted }: Json, reread: () => Json): FileEvent[] {
  const absent: FileEvent = { type: 'content', path, content: 'absent' }
  const whole: FileEvent = { type: 'content', path, content: () => wholeOf(reread()), keeps: created ? [] : undefined }
  // Claude Code compares the whole project before and after the command, whoever changed it.
  const change = { type: 'change', path, isObserved: true } as const
  if (created === true) return [absent, change, whole]
  return deleted === true
    ? [whole, change, absent]
    : [{ ...change, edit: () => editOf(reread()), stated: () => statedOf(reread()), mayMixEndings: true }]
}

function statedChanges(exchange: Exchange, reload: Reload, cwd: string | null): FileEvent[] {
  const { changedFiles, deletedFiles, createdFiles } = obj(exchange.detail.bashEditDiff)
  const pathsIn = (list: unknown): string[] =>
    arr(list).flatMap((path) => (typeof path === 'string' ? resolvePath(cwd, path) : []))
  const diffs = diffedFiles(exchange).flatMap((file, index) =>
    pathsIn([file.filePath]).flatMap((path) => diffEvents(path, file, rereader(reload, index))),
  )
  const shown = new Set(diffs.map(({ path }) => path))
  const deleted = new Set(pathsIn(deletedFiles))
  const created = new Set(pathsIn(createdFiles))
  const others = [...new Set([...pathsIn(changedFiles), ...deleted, ...created])].filter((path) => !shown.has(path))
  return [
    ...diffs,
    ...others.flatMap((path) => diffEvents(path, { created: created.has(path), deleted: deleted.has(path) }, noDiff)),
  ]
}

const noDiff = (): Json => ({})
const rereader = (reload: Reload, index: number) => (): Json => diffedFiles(reload())[index] ?? {}

/** Claude Code trims a command's output, and cuts a long one. */
function readsIn({ input, detail, output }: Exchange, cwd: string | null): FileEvent[] {
  const text = str(detail.stdout) ?? output
  const isUncut =
    !detail.persistedOutputPath && !detail.stderr && text.length < LONGEST_OUTPUT && !NOT_OUTPUT.test(text)
  return shellReads(str(input.command) ?? '', cwd, isUncut ? text : null, 'loose')
}

const readsOnReload = (reload: Reload, cwd: string | null) => (): FileEvent[] => readsIn(reload(), cwd)

export function runsInBackground({ input, detail, output }: Exchange): boolean {
  return Boolean(input.run_in_background || detail.backgroundTaskId) || /^Command .*background.* with ID/.test(output)
}

/** `before` and `after` are the shell's folders. */
export function commandEvents(
  exchange: Exchange,
  reload: Reload,
  before: string | null,
  after: string | null,
): FileEvent[] {
  const { input, detail, output, isError, version } = exchange
  const command = str(input.command) ?? ''
  // Older versions may escape a `!`, even in a here-document.
  const mayDiffer = command.includes('!') && isOlder(version, CURRENT_VERSION)
  const ranToEnd = !isError && !detail.interrupted && !detail.returnCodeInterpretation && !runsInBackground(exchange)
  const guessed = shellEffects({ command, cwd: before, output: ranToEnd && !mayDiffer ? output : null })
  const stated = statedChanges(exchange, reload, after)
  const except = stated.length > 0 ? new Set(stated.map(({ path }) => path)) : undefined
  const others = guessed.filter(({ type, path }) => type === 'possible-write' || !except?.has(path))
  const stale = STALE_HINT.exec(str(detail.staleReadFileStateHint) ?? '')?.[1]?.split(', ') ?? []
  return [
    ...stated,
    ...others.map((each) =>
      each.type === 'possible-write' && except ? { ...each, except, transfer: undefined } : each,
    ),
    ...(ranToEnd && readsIn(exchange, before).length > 0 ? lazyEvents(readsOnReload(reload, before)) : []),
    ...stale.map((name): FileEvent => ({ type: 'modified-externally', path: resolvePath(after, name) })),
  ]
}
