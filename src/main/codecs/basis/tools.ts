// The tools that are particular to basis: `spawn` runs a command or a subagent, and `files` takes a list of operations.
import type { TextEdit, ToolBlock } from '../../../shared/model.ts'
import { oneLine } from '../../history/labels.ts'
import { toolBlock, toolLabel } from '../../history/tools.ts'
import { arr, type Json, obj, str } from '../../storage/shape.ts'

const CHANGING_OPERATIONS = new Set(['create', 'set', 'replace', 'insert', 'move', 'delete'])

/** What the graph needs to know about a tool call. */
export interface Call {
  id: string
  name: string
  label: string
  edits: boolean
  /** The paths of the files that the call changes, as written in its input. */
  paths: string[] | undefined
  isCommand: boolean
  /** The task given to a subagent, or the name given to a teammate. */
  delegates: string | undefined
}

function operationsOf(name: string, input: unknown): Json[] {
  return name === 'files' ? arr(obj(input).operations).map(obj) : []
}

function editsOf(operation: Json): TextEdit[] {
  const path = str(operation.path)
  const after = str(operation.new) ?? str(operation.content)
  return path === undefined || after === undefined ? [] : [{ path, before: str(operation.old) ?? '', after }]
}

export function basisToolBlock(id: string, name: string, input: unknown): ToolBlock {
  const block = toolBlock(id, name, input)
  const spawned = name === 'spawn' ? str(obj(input).input)?.trim() : undefined
  // `!!` escapes a subagent's task that starts with `!`.
  if (spawned?.startsWith('!') && !spawned.startsWith('!!')) block.command = spawned.slice(1).trim()
  const edits = operationsOf(name, input).flatMap(editsOf)
  if (edits.length > 0) block.edits = edits
  return block
}

function labelOf({ name, input, command }: ToolBlock): string {
  if (command !== undefined) return oneLine(`$ ${command}`)
  const operations = operationsOf(name, input).map((each) => toolLabel(str(each.op) ?? name, each.path ?? each.from))
  return operations.length > 0 ? oneLine(operations.join(', ')) : toolLabel(name, input)
}

function delegatedBy({ name, input, command }: ToolBlock): string | undefined {
  if (name === 'team_spawn') return str(obj(input).name)
  const task = str(obj(input).input) ?? str(obj(input).prompt)
  return command === undefined && task !== undefined && ['spawn', 'task'].includes(name) ? oneLine(task) : undefined
}

export function callOf(use: Json): Call {
  const block = basisToolBlock(str(use.id) ?? '', str(use.name) ?? 'tool', use.input)
  const changes = operationsOf(block.name, block.input).filter(({ op }) => CHANGING_OPERATIONS.has(str(op) ?? ''))
  const named = [
    ...changes.flatMap(({ path, from, to }) => [path, from, to]),
    ...(block.edits ?? []).map(({ path }) => path),
  ]
  const edits = changes.length > 0 || block.edits !== undefined
  return {
    id: block.id,
    name: block.name,
    label: labelOf(block),
    edits,
    paths: edits ? named.flatMap((path) => str(path) ?? []) : undefined,
    isCommand: block.command !== undefined,
    delegates: delegatedBy(block),
  }
}
