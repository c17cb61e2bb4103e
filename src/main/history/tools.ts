// Agents' tools use similar argument names. This interprets them once for all sources.
import type { Charge, TextEdit, Tokens, ToolBlock, Usage } from '../../shared/model.ts'
import { arr, type Json, obj, str } from '../storage/shape.ts'
import { askedIn, todosIn } from './call-details.ts'
import { kindOfName } from './call-kinds.ts'
import { oneLine, withoutJsonSyntax } from './labels.ts'

const SUBJECT_KEYS = [
  'command',
  'file_path',
  'filePath',
  'pattern',
  'path',
  'target_file',
  'url',
  'query',
  'description',
  'name',
]

function subjectIn(args: Json): string {
  for (const key of SUBJECT_KEYS) {
    const subject = str(args[key])
    if (subject) return subject
  }
  return Object.values(args).map(str).find(Boolean) ?? ''
}

function statedSubject(name: string, args: Json): string | undefined {
  switch (kindOfName(name)) {
    case 'todo': {
      const todos = todosIn(args)
      return (
        todos.find(({ status }) => status === 'active') ??
        todos.find(({ status }) => status === 'pending') ??
        todos.at(-1)
      )?.text
    }
    case 'question':
      return str(askedIn(args)[0]?.question)
    case 'plan':
      return str(args.plan)?.trimStart().split('\n', 1)[0]?.replace(/^#+ /, '')
    default:
      return undefined
  }
}

const SUBJECT_LENGTH = 400

/** Returns what a call acts on, such as its command or path, truncated if it is long. */
export function subjectOf(name: string, input: unknown, project: string | null = null): string {
  const args = obj(input)
  const subject = withoutJsonSyntax(str(input) || (statedSubject(name, args) ?? subjectIn(args)))
  const inProject = project && subject.startsWith(project) && /[\\/]/.test(subject.charAt(project.length))
  return (inProject ? subject.slice(project.length + 1) : subject).slice(0, SUBJECT_LENGTH)
}

/** "Bash npm test", "Edit src/cart.js": the tool and what it acts on, with paths relative to `project`. */
export function toolLabel(name: string, input: unknown, project: string | null = null): string {
  return oneLine(`${name} ${subjectOf(name, input, project)}`)
}

function editsOf(args: Json): TextEdit[] {
  const path = str(args.file_path) ?? str(args.filePath) ?? str(args.path)
  if (path === undefined) return []
  const content = str(args.content ?? args.file_text)
  if (content !== undefined) return [{ path, before: '', after: content }]
  if ((args.old_string ?? args.oldString ?? args.oldText ?? args.old_str ?? args.edits) === undefined) return []
  return [args, ...arr(args.edits).map(obj)].flatMap((edit) => {
    const before = str(edit.old_string ?? edit.oldString ?? edit.oldText ?? edit.old_str)
    const after = str(edit.new_string ?? edit.newString ?? edit.newText ?? edit.new_str)
    return before === undefined || after === undefined ? [] : [{ path, before, after }]
  })
}

/** A call that has no result yet, with its command or edits picked out where the usual names are used. */
export function toolBlock(id: string, name: string, input: unknown): ToolBlock {
  const args = obj(input)
  const block: ToolBlock = { type: 'tool', id, name, input, output: null, isError: false }
  const command = str(args.command)
  const edits = editsOf(args)
  if (command !== undefined) block.command = command
  if (edits.length > 0) block.edits = edits
  return block
}

export function sumTokens(parts: Iterable<Tokens>): Tokens {
  const sum: Tokens = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 }
  for (const part of parts) {
    sum.input += part.input
    sum.output += part.output
    sum.cacheRead += part.cacheRead
    sum.cacheWrite += part.cacheWrite
  }
  return sum
}

/** The single calls in a usage. */
export function chargesOf(usage: Usage): Charge[] {
  return usage.parts ?? [usage]
}

/** Combines the usage of several calls. Returns undefined for an empty list. */
export function joinUsage(usages: readonly Usage[]): Usage | undefined {
  return usages.length > 1 ? { ...sumTokens(usages), parts: usages.flatMap(chargesOf) } : usages[0]
}

export function contextSize(tokens: Tokens): number {
  return tokens.input + tokens.cacheRead + tokens.cacheWrite
}
