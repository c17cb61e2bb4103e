// The file events of a command, and of a call of which nothing else is recorded.

import type { ToolBlock } from '../../../../shared/model.ts'
import { type FileEvent, RISK } from '../../../files/events.ts'
import { shellAbsences } from '../../../files/shell/absences.ts'
import { type ShellRun, shellEffects } from '../../../files/shell/effects.ts'
import { shellReads } from '../../../files/shell/reads.ts'
import { unknownToolEffects } from '../../../files/unknown-tool.ts'
import type { Result } from '../../../history/facts.ts'
import { editedPaths } from '../../../history/patch.ts'
import { resolvePath } from '../../../history/paths.ts'
import { arr, type Json, obj, str } from '../../../storage/shape.ts'
import { commandLiteralsIn, commandOf, PATCH_TOOL, patchIn } from '../calls.ts'
import { patchEvents } from './changes.ts'
import { patchTextEvents } from './patch-text.ts'

const LEAVES_FILES =
  /^(update_plan|view_image|wait|sleep|\w+_agents?|\w*search\w*|send_\w+|followup_task|request_\w+|list_\w+|read_\w+|grep_files|\w+_goal|image_generation)$/
const PATCH_APPLIED = 'Success. Updated the following files'
const WAS_NOT_RUN = /^(apply_patch verification failed|patch rejected|unsupported call)/
const OTHER_SHELL = /powershell|pwsh|cmd(\.exe)?$|fish$|nu$/i
/** Matches a command that only applies a patch from a here-document. `\0` is a placeholder for the patch's text. */
const PLAIN_PATCH = /^\s*(?:cd +([\w./-]+) *&& *)?apply_patch +<<-? *(['"]?)(\w+)\2\s*\n\0\s*\3\s*$/
/** What Codex puts in place of the part of a long output that it drops, or of a secret. */
const CUT =
  /\b\d+ (\w+ ){1,3}(truncated|omitted)|omitted \d+ |truncated (output|after)|output truncated|^Total output lines|\[REDACTED/im
/** Codex keeps 64 KiB of a command's output. */
const LONGEST_OUTPUT = 60_000

/** How Codex ran a command. The older shell tools guess the encoding of output, and a terminal turns LF into CRLF. */
interface Capture {
  guessesEncoding: boolean
  mayBeTerminal: boolean
}

function commandEvents({ command, cwd, output }: ShellRun, capture: Capture): FileEvent[] {
  const isAltered = (text: string): boolean =>
    Buffer.byteLength(text) > LONGEST_OUTPUT ||
    CUT.test(text) ||
    (capture.mayBeTerminal && text.includes('\r')) ||
    (capture.guessesEncoding && /\P{ASCII}/u.test(text))
  const reads = shellReads(command, cwd, output, 'exact')
  return [...shellEffects({ command, cwd, output }), ...(reads.length > 0 && isAltered(output ?? '') ? [] : reads)]
}

/** A folder, which newer versions give as a URL. */
function folderOf(cwd: string | null, given: unknown): string | null {
  const folder = str(given)
  if (!folder) return cwd
  if (!folder.startsWith('file://')) return resolvePath(cwd, folder)
  try {
    return resolvePath(null, decodeURIComponent(folder.slice('file://'.length)).replace(/^\/(?=[A-Za-z]:)/, ''))
  } catch {
    return null
  }
}

/** `usesPipes`: the call that ran the item is known not to have had a terminal. */
export function itemEvents(item: Json, cwd: string | null, usesPipes = false): FileEvent[] {
  if (item.type === 'FileChange') return patchEvents(item, cwd)
  if (item.status === 'declined') return []
  if (item.type === 'McpToolCall') return unknownToolEffects(obj(item.arguments), cwd)
  if (item.type !== 'CommandExecution') return []
  const isSure = item.exit_code === 0 && !OTHER_SHELL.test(str(arr(item.command)[0]) ?? '')
  const output = isSure ? (str(item.aggregated_output) ?? '') : null
  const isUnified = str(item.source)?.startsWith('unified_exec') ?? false
  // An interaction repeats the command of a running process, with only its latest output.
  const isWhole = item.source !== 'unified_exec_interaction'
  const run = { command: commandOf(item.command) ?? '', cwd: folderOf(cwd, item.cwd), output }
  if (!isWhole) return shellEffects(run)
  const missing = item.exit_code ? shellAbsences(run.command, run.cwd, str(item.aggregated_output) ?? '') : []
  return [...missing, ...commandEvents(run, { guessesEncoding: !isUnified, mayBeTerminal: !usesPipes })]
}

function eventsOfPatch(block: ToolBlock, patch: string, result: Result | undefined, cwd: string | null): FileEvent[] {
  const isTool = block.command === undefined || arr(obj(block.input).command)[0] === PATCH_TOOL
  const shape = isTool ? null : PLAIN_PATCH.exec(block.command?.replace(patch, '\0') ?? '')
  const isPlain = isTool || shape !== null
  const folder = folderOf(cwd, shape?.[1])
  if (isPlain && !result?.isError && result?.output.includes(PATCH_APPLIED)) return patchTextEvents(patch, folder)
  if (isPlain && WAS_NOT_RUN.test(result?.output ?? '')) return []
  const paths = editedPaths({ ...block, name: PATCH_TOOL, input: patch }) ?? []
  return [
    ...(isPlain ? [] : shellEffects({ command: block.command ?? '', cwd, output: null })),
    ...paths.map((path): FileEvent => ({ type: 'change', path: resolvePath(folder, path) })),
  ]
}

/** `result` is absent for a call that never returned. */
export function callEvents(block: ToolBlock, result: Result | undefined, turnFolder: string | null): FileEvent[] {
  const { name, command } = block
  const input = obj(block.input)
  const cwd = folderOf(turnFolder, input.workdir ?? input.working_directory)
  const patch = patchIn(block)
  if (result?.declined || LEAVES_FILES.test(name)) return []
  if (patch !== undefined) return eventsOfPatch(block, patch, result, cwd)
  if (name === 'write_stdin') return shellEffects({ command: str(input.chars) ?? '', cwd: null, output: null })
  if (command === undefined) return unknownToolEffects(input, cwd)
  // A folder on Windows means PowerShell.
  const output = result?.exitCode === 0 && cwd?.startsWith('/') ? result.output : null
  const isUnified = name === 'exec_command'
  const missing = result?.exitCode ? shellAbsences(command, cwd, result.output) : []
  return [
    ...missing,
    ...commandEvents({ command, cwd, output }, { guessesEncoding: !isUnified, mayBeTerminal: isUnified }),
  ]
}

/** What a script may have done besides the commands and patches that are on record. */
export function scriptWrites(
  script: string,
  recorded: ReadonlySet<string>,
  isWhole: boolean,
  cwd: string | null,
): FileEvent[] {
  const spelt = commandLiteralsIn(script)
  const uses = (tools: RegExp): number => script.match(tools)?.length ?? 0
  const buildsCommands = uses(/\btools\.(exec_command|shell_command)\b/g) > spelt.length
  const isCutPatch = !isWhole && uses(/\btools\.apply_patch\b/g) > 0 && !recorded.has(PATCH_TOOL)
  const folder = /\bworkdir\b|\bwrite_stdin\b/.test(script) ? null : cwd
  const unseen = spelt.filter((command) => !recorded.has(command))
  return [
    ...unseen.flatMap((command) => shellEffects({ command, cwd: folder, output: null })),
    ...(isCutPatch || (buildsCommands && (!isWhole || recorded.size === Number(recorded.has(PATCH_TOOL))))
      ? [{ type: 'possible-write', path: '', risk: RISK.named } as const]
      : []),
  ]
}
