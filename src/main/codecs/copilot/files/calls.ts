// The file events of one call.
import { exists, move, possibleWrite, readLines, remove, write } from '../../../files/constructors.ts'
import type { Edit } from '../../../files/edit.ts'
import { type Change, type FileEvent, RISK } from '../../../files/events.ts'
import { addedText, type PatchSection, patchSections } from '../../../files/patch-sections.ts'
import { shellEffects } from '../../../files/shell/effects.ts'
import { shellReads } from '../../../files/shell/reads.ts'
import { statedFragments } from '../../../files/stated.ts'
import { toLf, withoutBom, writtenContent } from '../../../files/text-form.ts'
import { unknownToolEffects } from '../../../files/unknown-tool.ts'
import { resolvedIn } from '../../../history/paths.ts'
import { arr, type Json, num, obj, str } from '../../../storage/shape.ts'
import { outputOf, wasDenied } from '../records.ts'
import { changeOf, deletedText, diffsIn, linesOf } from './diffs.ts'

export const EDIT_TOOLS: ReadonlySet<string> = new Set(['create', 'edit', 'apply_patch'])
const SHELL_TOOLS: ReadonlySet<string> = new Set(['bash', 'local_shell'])
/** A subagent's calls are in the log, so the calls that drive one change nothing themselves. */
export const LEAVES_FILES =
  /^(view|grep|rg|glob|task|task_complete|(read|write)_agent|list_agents|(read|stop|list)_(bash|powershell)|ask_user|exit_plan_mode|report_intent|update_todo|skill|sql|session_store_sql|store_memory|web_(fetch|search)|fetch_copilot_cli_documentation)$/

export interface ToolCall {
  name: string
  input: unknown
  cwd: string | null
  /** The `data` of its `tool.execution_complete`. Undefined while it runs, and if it was killed. */
  result: Json | undefined
}

type PatchedFile = PatchSection & { path: string }

/** `path` and `movedTo` are absolute. */
function patchedFiles({ input, cwd }: ToolCall): PatchedFile[] {
  return patchSections(str(input) ?? Object.values(obj(input)).map(str).find(Boolean) ?? '').map((section) => ({
    ...section,
    path: resolvedIn(cwd, section.name),
    movedTo: section.movedTo && resolvedIn(cwd, section.movedTo),
  }))
}

/** The files that a call to one of the `EDIT_TOOLS` names. */
export function editedFiles(call: ToolCall): string[] {
  if (call.name === 'apply_patch')
    return patchedFiles(call).flatMap(({ path, movedTo }) => (movedTo ? [path, movedTo] : path))
  const path = str(obj(call.input).path)
  return path ? [resolvedIn(call.cwd, path)] : []
}

function viewEvents(path: string, { view_range: range }: Json, result: Json): FileEvent[] {
  const [diff] = diffsIn(result)
  const shown = str(obj(result.result).content)
  // There is no diff for a file that is too large, and one from /dev/null for a folder.
  if (!diff || shown === undefined || diff.includes('\n--- a/dev/null\n') || shown.includes('\ufffd')) return []
  const lines = linesOf(diff, ' ')
  const start = num(arr(range)[0])
  if (range !== undefined && range !== null)
    return [
      start && start > 0 && lines.length > 0 ? readLines(path, start, withoutBom(lines.join('\n'))) : exists(path),
    ]
  // Up to 1.0.78, each line starts with its number. An empty file shows its diff in place of its content.
  const unnumbered = shown.replace(/(^|\n)\d+\. /g, '$1')
  const text =
    lines.length === 0 && /@@ -\d,0 /.test(diff)
      ? ''
      : [shown, unnumbered].find((each) => toLf(each) === lines.join('\n'))
  return [text === undefined ? exists(path) : { type: 'content', path, content: () => writtenContent(text) }]
}

/** For an edit whose diff was cut short. The tool also accepts a loose match, which cannot be replayed or undone. */
function replacement(path: string, input: Json): Change {
  const from = toLf(str(input.old_str) ?? '')
  const to = toLf(str(input.new_str) ?? '')
  const edit: Edit = {
    forward(text) {
      const at = text.indexOf(from)
      // A match at the very start may have taken the BOM with it.
      return at <= 0 || text.includes(from, at + 1) ? null : text.slice(0, at) + to + text.slice(at + from.length)
    },
    backward: () => null,
  }
  return {
    type: 'change',
    path,
    edit: () => edit,
    stated: () => statedFragments([{ from, to }]),
    needsUniformEndings: true,
  }
}

/** Neither `create` nor a patch writes a new file over an old one. */
const creation = (path: string, text: string): FileEvent[] => [
  { type: 'content', path, content: 'absent' },
  ...write(path, text),
]

function patchEvents(file: PatchedFile, diff: string | undefined): FileEvent[] {
  const { action, path, movedTo, lines } = file
  if (action === 'Add') return creation(path, addedText(file))
  if (action === 'Update') {
    const change: FileEvent = changeOf(path, diff) ?? { type: 'change', path }
    if (!movedTo || movedTo === path) return [change]
    const edits = lines.some((line) => /^[+-]/.test(line)) ? [change] : []
    return [...edits, { ...exists(path), copiedTo: movedTo }, ...move(path, movedTo)]
  }
  const deleted = deletedText(diff)
  if (deleted === undefined) return [exists(path), remove(path)]
  // The diff does not show the line endings.
  return [{ type: 'content', path, content: () => ({ ...writtenContent(deleted), endings: undefined }) }, remove(path)]
}

function editEvents(call: ToolCall): FileEvent[] {
  const { name, result } = call
  const paths = editedFiles(call)
  if (!result || obj(result.error).code === 'interrupted') return paths.map((path) => ({ type: 'change', path }))
  if (result.success !== true) {
    // A patch stops at the first file that does not fit, and leaves the files before it changed.
    const changed = arr(result.fileEdits).flatMap((each) => str(obj(each).path) ?? [])
    if (changed.length > 0) return changed.map((path) => ({ type: 'change', path: resolvedIn(call.cwd, path) }))
    const isUntouched = paths.length === 1 || outputOf(result).output.startsWith('Failed to apply patch')
    return isUntouched ? [] : paths.map((path) => possibleWrite(path, RISK.named))
  }
  const diffs = diffsIn(result)
  if (name === 'apply_patch') {
    const isFor = (diff: string | undefined, path: string): boolean =>
      diff?.split('\n', 1)[0]?.includes(path.slice(path.lastIndexOf('/') + 1)) ?? false
    return patchedFiles(call).flatMap((file, index) =>
      patchEvents(file, isFor(diffs[index], file.path) ? diffs[index] : undefined),
    )
  }
  const input = obj(call.input)
  const created = str(input.file_text)
  return paths.flatMap((path) => {
    if (name === 'edit') return changeOf(path, diffs[0]) ?? replacement(path, input)
    return created === undefined ? { type: 'change', path } : creation(path, created)
  })
}

function commandEvents({ input, cwd, result }: ToolCall): FileEvent[] {
  const command = str(obj(input).command) ?? ''
  const { output, exitCode } = outputOf(result ?? {})
  const succeeded = exitCode === 0 ? output : null
  const isCut = /^Output too large to read at once/.test(output)
  // The output has lost its last line ending, so it can only check content that is known.
  return [
    ...shellEffects({ command, cwd, output: succeeded }),
    ...shellReads(command, cwd, isCut ? null : succeeded, 'loose'),
  ]
}

export function eventsOfCall(call: ToolCall): FileEvent[] {
  const { name, input, cwd, result } = call
  if (result && wasDenied(result)) return []
  if (EDIT_TOOLS.has(name)) return editEvents(call)
  if (SHELL_TOOLS.has(name)) return commandEvents(call)
  const path = str(obj(input).path)
  if (name === 'view' && path && result?.success === true) return viewEvents(resolvedIn(cwd, path), obj(input), result)
  return LEAVES_FILES.test(name) ? [] : unknownToolEffects(obj(input), cwd)
}
