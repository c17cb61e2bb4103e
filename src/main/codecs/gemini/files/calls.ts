// The file events of a step's calls.
import { possibleWrite, readLines } from '../../../files/constructors.ts'
import { type FileEvent, type FullContent, RISK } from '../../../files/events.ts'
import { shellEffects } from '../../../files/shell/effects.ts'
import { shellReads } from '../../../files/shell/reads.ts'
import { statedFragments } from '../../../files/stated.ts'
import type { CallEvents } from '../../../files/step-events.ts'
import { type Content, toLf, withoutBom, writtenContent } from '../../../files/text-form.ts'
import { unknownToolEffects } from '../../../files/unknown-tool.ts'
import { resolvedIn } from '../../../history/paths.ts'
import { type Json, obj, str } from '../../../storage/shape.ts'
import { AGENT_TOOL, callsIn, EDIT_TOOLS, hasEnded, labelOf, outputOf, wasRefused } from '../calls.ts'
import { SHELL_TOOL, screenOf, shellOutcome } from '../shell.ts'

const LEAVES_FILES =
  /^(read_\w+|list_\w+|glob|grep_search|search_file_content|google_web_search|web_fetch|write_todos|get_internal_docs|activate_skill|ask_user|\w+_plan_mode|update_topic|complete_task|tracker_\w+|codebase_investigator|cli_help)$/
const CREATED = /^Created new file: (.+?) with provided content\./
const PART =
  /^\s*IMPORTANT: [^\n]+\nStatus: Showing lines (\d+)-[^\n]+\nAction: [^\n]+\n\n--- FILE CONTENT \(truncated\) ---\n(.*)$/s
/** What the tool, a hook or the pruning of old output puts in place of a file's text, or after it. */
const NOT_THE_FILE =
  /^\s*(IMPORTANT: The file content has been|\[File content truncated|Output too large|Tool execution succeeded\.$|Binary content|Cannot display content)|<tool_output_masked>|<hook_context>|<untrusted_context>|\ufffd/
/** The terminal of older versions forgets the lines before its last thousand. */
const SCROLLBACK = 1000
const ADDED_CONTEXT = '\n\n--- Newly Discovered Project Context ---\n'
/** A hook can turn the result of an edit that has been made into an error. */
const FAILED_TO_WRITE = /^(Error (writing|executing)|No space left|Tool result blocked|Agent execution stopped by hook)/
const NEVER_RAN = /^Tool execution (denied by policy|blocked)/

export interface Scope {
  project: string | null
  isOldestLayout: boolean
}

export function pathOf(call: Json, project: string | null): string | undefined {
  const { args, resultDisplay, description, name } = call
  const used = str(obj(resultDisplay).filePath) || (name === 'replace' && CREATED.exec(outputOf(call))?.[1])
  const given = str(obj(args).file_path) || str(obj(args).absolute_path)
  // A leading @ is dropped unless the file has it, which only the description shows.
  const meant = given?.startsWith('@') ? [given, given.slice(1)].find((each) => each === description) : given
  const path = used || meant
  return path ? resolvedIn(project, path) : undefined
}

function partialReadEvents(path: string, output: string): FileEvent[] {
  const [, start, shown] = PART.exec(output) ?? []
  if (shown === undefined || NOT_THE_FILE.test(shown) || shown.includes('... [truncated]')) return []
  return [readLines(path, Number(start), toLf(shown).replace(/\r$/, ''))]
}

/** The output of `read_file` has no BOM and, in newer versions, no CR. */
function readEvents(path: string, call: Json): FileEvent[] {
  const [text = '', ...added] = outputOf(call).split(ADDED_CONTEXT)
  if (added.length > 1) return []
  if (call.resultDisplay !== '') return partialReadEvents(path, text)
  // Some old versions say nothing of a part that runs to the file's end.
  if (obj(call.args).offset || NOT_THE_FILE.test(text)) return []
  const { endings } = writtenContent(text)
  const content = { text: toLf(withoutBom(text)), endings: endings === 'lf' ? undefined : endings }
  return [{ type: 'content', path, content: () => content }]
}

/** The file before an edit. Bytes that are not UTF-8 do not survive the tool's reading. */
export function originalOf({ name, resultDisplay }: Json): Content | 'absent' | undefined {
  const { originalContent: text, isNewFile } = obj(resultDisplay)
  if (isNewFile === true || /^Created /.test(str(resultDisplay) ?? '')) return 'absent'
  if (typeof text !== 'string' || text.includes('\ufffd')) return undefined
  // Without the flag, which the oldest versions lack, an empty file and a new one look alike.
  if (text === '' && isNewFile === undefined) return undefined
  return name === 'replace' ? { ...writtenContent(text), endings: undefined } : writtenContent(text)
}

/** `replace` hides a file's CRLF and keeps it. `write_file` takes it over from the old text, or from Windows. */
function writtenBy(call: Json, path: string, isNew: boolean, { isOldestLayout }: Scope): Content | undefined {
  const { originalContent, newContent } = obj(call.resultDisplay)
  const text = str(newContent) ?? (isNew ? str(obj(call.args).new_string) : undefined)
  if (text === undefined) return undefined
  const written = writtenContent(text)
  const old = str(originalContent)
  if (call.name === 'replace' && !isNew) return { ...written, endings: undefined }
  const takesCrlf = !isOldestLayout && (old ? old.includes('\r\n') : /^([A-Za-z]:|\/\/)/.test(path))
  return takesCrlf ? { ...written, endings: 'crlf' } : written
}

function editEvents(path: string, call: Json, scope: Scope): FileEvent[] {
  const original = originalOf(call)
  const written = writtenBy(call, path, original === 'absent', scope)
  const { old_string: from, new_string: to, allow_multiple, expected_replacements = 1 } = obj(call.args)
  const everywhere = allow_multiple === true || expected_replacements !== 1
  const fragment = { from: toLf(str(from) ?? ''), to: toLf(str(to) ?? written?.text ?? ''), everywhere }
  const keeps: FullContent['keeps'] = call.name === 'replace' ? ['mode', 'endings'] : ['mode']
  const events: FileEvent[] = [{ type: 'change', path, stated: () => statedFragments([fragment]) }]
  if (original) events.unshift({ type: 'content', path, content: original === 'absent' ? original : () => original })
  if (written) events.push({ type: 'content', path, content: () => written, keeps, convertsMixedEndings: true })
  return events
}

function shellEvents(call: Json, project: string | null): FileEvent[] {
  const { command, dir_path, directory } = obj(call.args)
  const { text, exitCode, isInBackground: runsInBackground } = shellOutcome(outputOf(call), screenOf(call))
  const folder = str(dir_path) || str(directory)
  const cwd = folder ? resolvedIn(project, folder) : project
  // Windows runs it in PowerShell, where the same words can mean something else.
  const isSure = call.status === 'success' && exitCode === 0 && !runsInBackground && project?.startsWith('/')
  const run = { command: str(command) ?? '', cwd, output: isSure ? text : null }
  // The output passes through a terminal, and is trimmed. It is uncut if the model was sent all that the user saw.
  const screen = screenOf(call)
  const isUncut =
    isSure && text.trim() === screen.trim() && !NOT_THE_FILE.test(text) && screen.split('\n').length < SCROLLBACK
  return [...shellEffects(run), ...shellReads(run.command, cwd, isUncut ? screen : null, 'loose')]
}

function eventsOf(call: Json, scope: Scope): FileEvent[] {
  const { name, status } = call
  const path = pathOf(call, scope.project)
  if (name === 'read_file') return path && status === 'success' ? readEvents(path, call) : []
  // A subagent's own transcript shows what it did.
  if (wasRefused(call) || name === AGENT_TOOL || LEAVES_FILES.test(str(name) ?? '')) return []
  if (status === 'error' && NEVER_RAN.test(outputOf(call))) return []
  if (name === SHELL_TOOL) return shellEvents(call, scope.project)
  if (!EDIT_TOOLS.has(name)) return unknownToolEffects(obj(call.args), scope.project)
  if (!path) return []
  if (status === 'success') return editEvents(path, call, scope)
  if (!hasEnded(call)) return [{ type: 'change', path }]
  const mayHaveWritten = status === 'cancelled' || FAILED_TO_WRITE.test(outputOf(call))
  return mayHaveWritten ? [possibleWrite(path, RISK.named)] : []
}

/**
 * The events of each call. An edit runs alone, and so does a call that asks to wait; the others run at the same time.
 */
export function callEventsOf(step: Json, scope: Scope): CallEvents[] {
  const calls = callsIn(step)
  const runsAlone = ({ name, args }: Json): boolean => EDIT_TOOLS.has(name) || obj(args).wait_for_previous === true
  return calls.map((call, index) => {
    const previous = calls[index - 1]
    const followsPrevious = !previous || runsAlone(previous) || runsAlone(call)
    return {
      label: labelOf(call, scope.project),
      moments: [str(call.id) ?? ''],
      isCommand: !EDIT_TOOLS.has(call.name) && !LEAVES_FILES.test(str(call.name) ?? ''),
      isParallel: !followsPrevious && (!scope.isOldestLayout || previous.timestamp === call.timestamp),
      isBackground: runsInBackground(call),
      events: eventsOf(call, scope),
    }
  })
}

function runsInBackground(call: Json): boolean {
  return (
    call.name === SHELL_TOOL &&
    (obj(call.args).is_background === true || shellOutcome(outputOf(call), '').isInBackground)
  )
}
