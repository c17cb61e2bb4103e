// A step's tool calls: the response's `tool_use` blocks, joined with the folders under `tools/`.
import type { ToolBlock } from '../../../shared/model.ts'
import { testRunOf } from '../../../shared/test-runs.ts'
import { type CallState, stateOf } from '../../history/calls.ts'
import { oneLine } from '../../history/labels.ts'
import { callLabel, patchAwareBlock } from '../../history/patch.ts'
import { parseJson } from '../../storage/json.ts'
import { arr, asText, type Json, num, obj, str, timeOf } from '../../storage/shape.ts'
import type { Folder } from './folder.ts'
import type { Content } from './response.ts'

export interface Call {
  block: ToolBlock
  label: string
  start: number | null
  end: number | null
  /** True if the call has a folder, which means that lernie began to run it. */
  started: boolean
}

export function newCall(id: string, name: string, input: unknown): Call {
  const block = patchAwareBlock(id, name, input)
  const goal = name === 'dispatch' && str(obj(input).goal)
  return {
    block,
    label: goal ? oneLine(`${name} ${goal}`) : callLabel(block),
    start: null,
    end: null,
    started: false,
  }
}

function addOutput(call: Call, output: Json): void {
  const { block } = call
  block.output = asText(output.stdout)
  block.stderr = asText(output.stderr)
  block.exitCode = num(output.exit_code)
  block.isError = Boolean(block.exitCode)
  const child = block.name === 'dispatch' && str(obj(parseJson(block.output).value).handle)
  if (child) block.child = child
  call.start = timeOf(output.started_at)
  call.end = timeOf(output.ended_at)
}

function readCall(tools: Folder, id: string, asked?: Call): Call {
  const folder = tools.folder(id)
  const input = folder.json('input.json')
  const call = asked && !input ? asked : newCall(id, str(input?.name) ?? asked?.block.name ?? 'tool', input?.input)
  const output = folder.json('output.json')
  if (output) addOutput(call, output)
  return { ...call, started: true }
}

function askedCall({ details, text }: Content): Call {
  const input = text === '' ? {} : (parseJson(text).value ?? text)
  return newCall(str(details.id) ?? '', str(details.name) ?? 'tool', input)
}

/** The calls that another made, such as those of a `multi_tool`, have the folders `<id>-1`, `<id>-2`, …. */
function partsOf(id: string, folders: Iterable<string>): string[] {
  const number = (name: string): number => Number(name.slice(id.length + 1))
  return [...folders]
    .filter((name) => name.startsWith(`${id}-`) && number(name) > 0)
    .sort((a, b) => number(a) - number(b))
}

/** A `multi_tool` call that ran is replaced by its invocations, of which some may have been skipped. */
function invocationsOf({ block }: Call): Call[] {
  return arr(obj(block.input).invocations)
    .map(obj)
    .map(({ name, input }, index) => newCall(`${block.id}-${index + 1}`, str(name) ?? 'tool', input))
}

export function readCalls(step: Folder, toolUses: readonly Content[]): Call[] {
  const tools = step.folder('tools')
  const unclaimed = new Set(tools.names)
  const claim = (call: Call): Call => (unclaimed.delete(call.block.id) ? readCall(tools, call.block.id, call) : call)
  const calls = toolUses.map(askedCall).flatMap((call) => {
    const { id, name } = call.block
    const own = name === 'multi_tool' && partsOf(id, unclaimed).length > 0 ? invocationsOf(call) : [call]
    const claimed = own.map(claim)
    const parts = partsOf(id, unclaimed).filter((part) => unclaimed.delete(part))
    return [...claimed, ...parts.map((part) => readCall(tools, part))]
  })
  const unasked = [...unclaimed].filter((id) => tools.folder(id).names.length > 0)
  return [...calls, ...unasked.map((id) => readCall(tools, id))]
}

/** A refused or killed call has no `output.json`, so its output is taken from the result that was sent to the model. */
export function addResults(calls: readonly Call[], sentResults: readonly Json[]): void {
  for (const { block } of calls) {
    const result = block.output === null && sentResults.findLast((result) => result.tool_use_id === block.id)
    if (!result) continue
    block.output = arr(result.content)
      .map((part) => str(obj(part).text) ?? asText(part))
      .join('\n')
    block.isError = result.is_error === true
  }
}

export function callStateOf({ block, label, start, end, started }: Call, running: boolean): CallState {
  const { name, output, stderr, child } = block
  const state =
    output === null && (running || !started) ? 'pending' : stateOf(output === null ? undefined : block, name)
  return {
    name,
    label,
    start,
    end,
    state,
    hasStderr: Boolean(stderr),
    tests: testRunOf(block),
    children: child ? [child] : undefined,
  }
}
