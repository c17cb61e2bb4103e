// Tool calls and their outputs, as the model made and saw them.
import { join } from 'shlex'
import type { Call, Part, Result } from '../../history/facts.ts'
import { oneLine } from '../../history/labels.ts'
import { callOf } from '../../history/patch.ts'
import { toolLabel } from '../../history/tools.ts'
import { parseJson } from '../../storage/json.ts'
import { arr, asText, type Json, num, obj, str } from '../../storage/shape.ts'
import { imagesOf, textsOf } from './content.ts'

/** Code mode's tool, whose input is JavaScript that calls the others. */
export const SCRIPT_TOOL = 'exec'
export const SHELL_TOOL = 'exec_command'
export const PATCH_TOOL = 'apply_patch'

const SHELL_TOOLS = new Set([SHELL_TOOL, 'shell', 'shell_command', 'local_shell', 'container.exec'])
const INSTANT_TOOLS = new Set([PATCH_TOOL, 'request_permissions', 'update_plan'])
const PATCH = /\*\*\* Begin Patch\r?\n[\s\S]*\n\*\*\* End Patch/
const HEADER_LINE =
  /(?:Chunk ID|Wall time|Original token count|Total output lines|Script completed|Exit code: (-?\d+)|Process exited with code (-?\d+))\b.*\n/g
const HEADER =
  /^(?:(?:Chunk ID|Wall time|Original token|Total output|Script|Exit code|Process) ?[^\n]*\n)+Output:(?:\n|$)/
const FAILURE =
  /^(Script failed|apply_patch verification failed|patch rejected|exec_command failed|unsupported call|(Wall time.*\n)?aborted by user)/
const QUOTED_COMMAND = /\b(?:cmd|chars)["']?\s*:\s*("(?:[^"\\\n]|\\.)*"|'[^'\\\n]*'|`[^`\\$]*`)\s*[,}]/g
const LONGEST_GUESSED_SCRIPT = 64 * 1024

/** Returns the script passed to a shell with `-c`, or else the arguments quoted as one command line. */
export function commandOf(command: unknown): string | undefined {
  if (!Array.isArray(command)) return str(command)
  const words = command.map(asText)
  const isScript = words.length >= 3 && /^(-l?c|-Command|\/c)$/i.test(words.at(-2) ?? '')
  return isScript ? words.at(-1) : join(words)
}

/**
 * Returns the command literals in a script. The script may not run them, and may build others, so they serve only to
 * label the script until it has run something, and to guess that it may have changed files.
 */
export function commandLiteralsIn(script: string): string[] {
  return [...script.slice(0, LONGEST_GUESSED_SCRIPT).matchAll(QUOTED_COMMAND)].flatMap(([, quoted = '']) =>
    quoted.startsWith('"') ? (str(parseJson(quoted).value) ?? []) : quoted.slice(1, -1),
  )
}

const toolsIn = (script: string): Set<string> => new Set(script.match(/(?<=\btools\.)\w+(?=\()/g))

/** Whether the call, once it is approved, starts a process or ends at once. A script must use only such tools. */
export function pausesOnlyForApproval({ block: { name, input } }: Call): boolean {
  const isScript = name === SCRIPT_TOOL && typeof input === 'string'
  const tools = isScript ? [...toolsIn(input)] : [name]
  if (isScript && /\b(setTimeout|sleep)\(/.test(input)) return false
  return tools.length > 0 && tools.every((tool) => SHELL_TOOLS.has(tool) || INSTANT_TOOLS.has(tool))
}

function scriptLabel(script: string): string {
  const [command] = commandLiteralsIn(script)
  const tools = toolsIn(script)
  return oneLine(`${SCRIPT_TOOL} ${command ?? ([...tools].join(', ') || script)}`)
}

function inputOf(item: Json): unknown {
  const given = item.arguments ?? item.input ?? item.action ?? item.revised_prompt ?? null
  return typeof item.arguments === 'string' ? (parseJson(item.arguments).value ?? given) : given
}

/** The patch that a call hands to `apply_patch`, as a tool or as a command. */
export function patchIn({ name, input, command }: Call['block']): string | undefined {
  if (name === PATCH_TOOL) return str(input) ?? str(obj(input).input)
  const words = arr(obj(input).command)
  const text = words[0] === PATCH_TOOL ? str(words[1]) : command?.includes(PATCH_TOOL) ? command : undefined
  return text && PATCH.exec(text)?.[0]
}

export function callIn(item: Json, project: string | null): Call {
  const name = str(item.name) || asText(item.type).replace(/_call$/, '')
  const input = inputOf(item)
  const call = callOf(str(item.call_id) ?? '', name, input, project)
  const args = obj(input)
  const command = SHELL_TOOLS.has(name) ? commandOf(args.cmd ?? args.command) : undefined
  if (command !== undefined) {
    call.block.command = command
    const patch = patchIn(call.block)
    if (patch === undefined) return { ...call, label: toolLabel(name, command) }
    const { label, paths, block } = callOf('', PATCH_TOOL, patch, project)
    return { ...call, label, paths, block: { ...call.block, edits: block.edits } }
  }
  if (name === SCRIPT_TOOL && typeof input === 'string') call.label = scriptLabel(input)
  // A message to another agent is encrypted, so the label names its target instead.
  else if (args.task_name ?? args.target) call.label = toolLabel(name, str(args.task_name ?? args.target) ?? '')
  return call
}

/** A call without an id is run by the server and has no output record, so it gets an empty result. */
export function partsOfCall(item: Json, project: string | null): Part[] {
  const call = callIn(item, project)
  if (call.block.id !== '') return [call]
  const data = item.type === 'image_generation_call' && str(item.result)
  const images: Result['images'] = data ? [{ type: 'image', mediaType: 'image/png', data }] : undefined
  return [call, { type: 'result', id: '', output: '', isError: false, images }]
}

function outputText(output: unknown): string {
  return textsOf(output).reduce((all, text) => (all === '' || all.endsWith('\n') ? all + text : `${all}\n${text}`), '')
}

/** Removes the header lines of an output that carry no information or only the exit code. */
function unwrapped(text: string): Pick<Result, 'output' | 'exitCode' | 'children'> {
  if (/^\{\s*"(output|agent_id)"/.test(text)) {
    const { output, metadata, agent_id } = obj(parseJson(text).value)
    if (typeof agent_id === 'string') return { output: text, children: [agent_id] }
    if (typeof output === 'string' && metadata) return { output, exitCode: num(obj(metadata).exit_code) }
  }
  const header = HEADER.exec(text)?.[0]
  if (header === undefined) return { output: text }
  const code = [...header.matchAll(HEADER_LINE)].map(([, plain, ofProcess]) => plain ?? ofProcess).find(Boolean)
  const kept = header.replace(HEADER_LINE, '').replace(/Output:\n?$/, '')
  return { output: kept + text.slice(header.length), exitCode: code === undefined ? undefined : Number(code) }
}

export function resultIn({ call_id, output, tools }: Json): Result {
  const content = typeof output === 'string' || Array.isArray(output) ? output : obj(output).content
  const text = outputText(content) || (tools ? asText(tools) : '')
  const shown = unwrapped(text)
  const isError = Boolean(shown.exitCode) || FAILURE.test(text)
  const declined = isError && /^(patch rejected|exec_command failed.*rejected) by user/.test(text)
  return { type: 'result', id: str(call_id) ?? '', ...shown, isError, declined, images: imagesOf(content) }
}
