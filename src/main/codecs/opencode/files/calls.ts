// The file events of a step's calls. They matter where no snapshot helps: an ignored file, a killed step, a pruned
// tree.
import { exists, move, possibleWrite, readLines, remove } from '../../../files/constructors.ts'
import { type FileEvent, RISK } from '../../../files/events.ts'
import { hunksInPatch } from '../../../files/hunks.ts'
import { addedText, patchSections } from '../../../files/patch-sections.ts'
import { shellEffects } from '../../../files/shell/effects.ts'
import { shellReads } from '../../../files/shell/reads.ts'
import { statedFragments } from '../../../files/stated.ts'
import type { CallEvents } from '../../../files/step-events.ts'
import { type Content, endingsOf, toLf, withoutBom, writtenContent } from '../../../files/text-form.ts'
import { unknownToolEffects } from '../../../files/unknown-tool.ts'
import { patchEdits } from '../../../history/patch.ts'
import { resolvedIn } from '../../../history/paths.ts'
import { arr, type Json, obj, str } from '../../../storage/shape.ts'
import { callIdOf, callIn, PATCHERS, SHELLS, SPAWNERS } from '../parts.ts'
import type { Message } from '../records.ts'
import { lackedFinalNewline, patchChange } from './patches.ts'

const FILE_TOOLS: ReadonlySet<unknown> = new Set(['read', 'write', 'edit', ...PATCHERS])
const LEAVES_FILES: ReadonlySet<unknown> = new Set([
  ...['read', 'glob', 'grep', 'list', 'lsp', 'codesearch', 'webfetch', 'websearch'],
  ...['todowrite', 'todoread', 'question', 'skill', 'invalid', ...SPAWNERS],
])
const NUMBERED = /^(\d+): ?/
const NOT_OUTPUT = /^\(no output\)$|<(bash|shell)_metadata>|\[Old tool result content cleared\]/
const WAS_STOPPED = /aborted|interrupted/i

/**
 * The events of one call. A read does not show a final newline, so it is whole only once an edit's diff shows the end
 * of that file.
 */
export interface OpenCodeCall extends CallEvents {
  read?: string
  edited?: { path: string; lackedFinalNewline: boolean | undefined }
}

/** Whether the file that a call read lacked a final newline, where that is known. */
export type EndOf = (call: number) => boolean | undefined

/** A text that a tool gives without its BOM, and perhaps with LF for CRLF. */
export function shownContent(text: string | undefined): Content | null {
  if (text === undefined || text.includes('\ufffd')) return null
  return { text: toLf(withoutBom(text)), endings: text.includes('\r\n') ? endingsOf(text) : undefined }
}

function readEvents(path: string, output: string, lacksFinalNewline: () => boolean | undefined): FileEvent[] {
  // Older releases number an empty line after the last, and are skipped.
  const isCurrent = /^(<path>.*\n<type>file<\/type>\n<content>|Read file .*)\n\d+:/.test(output)
  const numbered = output.split('\n').filter((line) => NUMBERED.test(line))
  const start = Number(NUMBERED.exec(numbered[0] ?? '')?.[1])
  const isInOrder = numbered.length > 0 && numbered.every((line, at) => Number(NUMBERED.exec(line)?.[1]) === start + at)
  if (!isCurrent || !isInOrder || numbered.some(({ length }) => length >= 2000) || output.includes('\ufffd')) return []
  const text = withoutBom(numbered.map((line) => line.replace(NUMBERED, '').replace(/\r$/, '')).join('\n'))
  const isWhole =
    start === 1 &&
    (output.includes(`\n(End of file - total ${numbered.length} lines)\n`) || output.endsWith(numbered.at(-1) ?? ''))
  const content = (): Content | null =>
    lacksFinalNewline() === undefined ? null : { text: lacksFinalNewline() ? text : `${text}\n` }
  if (!isWhole) return [readLines(path, start, text)]
  const fits = (whole: string): boolean => whole === text || whole === `${text}\n`
  return [
    { type: 'partial-read', path, fits },
    { type: 'content', path, content },
  ]
}

function written(path: string, raw: string, existed: boolean | undefined): FileEvent[] {
  const content = writtenContent(raw)
  const before: FileEvent = existed ? exists(path) : { type: 'content', path, content: 'absent' }
  return [
    ...(existed === undefined ? [] : [before]),
    { type: 'change', path, stated: () => statedFragments([{ from: '', to: content.text }]) },
    // Some releases keep the BOM that the file had.
    {
      type: 'content',
      path,
      content: () => (existed === false ? content : { ...content, bom: undefined }),
      keeps: ['mode'],
    },
    possibleWrite(path, RISK.possible, 'a formatter may have rewritten it'),
  ]
}

const patchIn = ({ diff, files }: Json): string => str(diff) ?? str(obj(arr(files)[0]).patch) ?? ''

function editEvents(path: string, { oldString, newString }: Json, metadata: Json): FileEvent[] {
  const from = str(oldString)
  const to = str(newString)
  if (from === '' && to !== undefined) return written(path, to, undefined)
  const { before, after } = obj(metadata.filediff)
  // The releases that record both texts may drop a BOM.
  const contentEvents = (text: unknown): FileEvent[] =>
    typeof text === 'string'
      ? [{ type: 'content', path, content: () => shownContent(text), ...(text === after && { keeps: ['mode'] }) }]
      : []
  const quoted = { before: [toLf(from ?? '')], after: [toLf(to ?? '')] }
  return [...contentEvents(before), patchChange(path, hunksInPatch(patchIn(metadata)), quoted), ...contentEvents(after)]
}

function patchEvents(patch: string, metadata: Json | undefined, cwd: string | null): FileEvent[] {
  const sections = patchSections(patch)
  const files = arr(metadata?.files).map(obj)
  const edits = patchEdits(patch)
  return sections.flatMap((section, index): FileEvent[] => {
    const { action, name, movedTo } = section
    const from = resolvedIn(cwd, name)
    const path = resolvedIn(cwd, movedTo ?? name)
    if (!metadata) return [...new Set([from, path])].map((each) => ({ type: 'change', path: each }))
    if (action === 'Delete') return [exists(path), { type: 'change', path }, remove(from)]
    if (action === 'Add') return written(path, addedText(section), undefined)
    const own = edits.filter((edit) => edit.path === name)
    const file = files.length === sections.length ? files[index] : undefined
    const quoted = { before: own.map(({ before }) => before), after: own.map(({ after }) => after) }
    const hunks = hunksInPatch(str(file?.patch) ?? str(file?.diff) ?? '')
    const edit: FileEvent = { ...patchChange(from, hunks, quoted), mayMixEndings: true }
    return from === path ? [edit] : [edit, ...move(from, path)]
  })
}

function eventsOfCall(
  { tool, state }: Json,
  cwd: string | null,
  lacksFinalNewline: () => boolean | undefined,
): Omit<OpenCodeCall, 'label'> {
  const { status, output, error } = obj(state)
  const input = obj(obj(state).input)
  const metadata = obj(obj(state).metadata)
  const isDone = status === 'completed'
  const name = str(input.filePath) ?? str(input.path)
  const path = name && resolvedIn(cwd, name)
  if (tool === 'read' && path && isDone)
    return { events: readEvents(path, str(output) ?? '', lacksFinalNewline), read: path }
  // A call that failed by itself, or was refused, changed nothing. One that was stopped may have.
  const mayHaveRun = isDone || status === 'running' || WAS_STOPPED.test(str(error) ?? '')
  if (LEAVES_FILES.has(tool) || (FILE_TOOLS.has(tool) && !mayHaveRun)) return { events: [] }
  if (SHELLS.has(tool)) {
    const folder = str(input.workdir) ? resolvedIn(cwd, String(input.workdir)) : cwd
    const run = {
      command: str(input.command) ?? '',
      cwd: folder,
      output: isDone && metadata.exit === 0 ? (str(output) ?? '') : null,
    }
    // Releases without `truncated` label the two streams, or cut output without a flag.
    const isBare = metadata.truncated === false && !NOT_OUTPUT.test(run.output ?? '')
    const reads = shellReads(run.command, folder, isBare ? run.output : null, 'no-bom')
    return { isCommand: true, events: [...shellEffects(run), ...reads] }
  }
  if (PATCHERS.has(tool)) return { events: patchEvents(str(input.patchText) ?? '', isDone ? metadata : undefined, cwd) }
  if (!FILE_TOOLS.has(tool) || !path) return { isCommand: true, events: unknownToolEffects(input, cwd) }
  const content = str(input.content)
  if (!isDone || (tool === 'write' && content === undefined)) return { events: [{ type: 'change', path }] }
  if (tool === 'edit')
    return {
      events: editEvents(path, input, metadata),
      edited: { path, lackedFinalNewline: lackedFinalNewline(hunksInPatch(patchIn(metadata))) },
    }
  const said = /^(Created|Wrote) file successfully: /.exec(str(output) ?? '')?.[1]
  return {
    events: written(
      path,
      content ?? '',
      typeof metadata.exists === 'boolean' ? metadata.exists : said ? said === 'Wrote' : undefined,
    ),
  }
}

export function callEventsOf({ info, parts }: Message, endOf: EndOf): OpenCodeCall[] {
  const cwd = str(obj(info.path).cwd) ?? null
  const calls = [...parts.entries()].filter(([, { type }]) => type === 'tool')
  return calls.map(([at, part], index) => ({
    moments: [callIdOf(parts, at)],
    label: callIn('', str(part.tool) ?? 'tool', obj(part.state).input ?? {}, cwd).label,
    isParallel: index > 0,
    isBackground: obj(obj(part.state).input).background === true,
    ...eventsOfCall(part, cwd, () => endOf(index)),
  }))
}
