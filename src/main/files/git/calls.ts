// The shell calls of a history and its subagents, read as what they asked of git and what git answered.

import { toolFailed } from '../../../shared/diagnostics.ts'
import { unlessRefused } from '../../../shared/errors.ts'
import { endOf } from '../../../shared/format.ts'
import type { Block, HistoryNode } from '../../../shared/model.ts'
import type { OpenHistory } from '../../history/history.ts'
import { pacer } from '../../io/pacing.ts'
import { obj, str } from '../../storage/shape.ts'
import { splitGitArguments } from '../shell/git.ts'
import { type SimpleCommand, simpleCommandsIn } from '../shell/simple-commands.ts'
import type { TimeSpan } from './times.ts'

/** As in `[main (root-commit) a1b2c3d] Fix the total`. Git translates "root-commit" and "detached HEAD". */
const COMMIT_LINE = /(?<!\S)\[([^\]\n]{1,300}?)(?: \([^)\n]{1,40}\))? ([0-9a-f]{7,64})\] ([^\r\n]*)/g

const ADD_ERROR = /^fatal: .*(pathspec|index\.lock|adding files|outside repository)/im

/** An agent often runs `git add`, `git status` and `git diff` as steps of their own before it commits. */
const STEPS_BEFORE_COMMIT = 3

/** One `git` command within a call. */
export interface GitCommand {
  action: string
  args: string[]
  isRepeated: boolean
}

export interface PrintedCommit {
  hash: string
  subject: string
  branch: string | null
}

export interface ShellCall {
  /** The id of the history that made the call, and that of its step there. */
  actor: string
  record: string
  /** The step of the history in question: `record` itself, or the step that started the subagent. */
  node: string
  id: string
  /** The folder that the call names for its command, if any. */
  folder: string | undefined
  /** The shell calls just before it, oldest first, which may have staged what it commits. */
  earlier: ShellCall[]
  /** The calls of the step ran between these times. */
  from: number
  to: number
  commands: SimpleCommand[]
  git: GitCommand[]
  printed: PrintedCommit[]
  hasFailed: boolean
  /** A `git add` failed. The call can succeed all the same, as in `git add missing; git commit`. */
  hasFailedAdd: boolean
}

export interface CallingTranscript {
  actor: string
  history: OpenHistory
  /** For a subagent, the step of the history in question that started it. */
  startedBy?: string
}

/** When a step's calls ran. A call without a result ran until the next node, or may still be running. */
export function timeOfCalls(node: HistoryNode, next: HistoryNode | undefined): TimeSpan | null {
  const { tools = [], time } = node
  const starts = tools.flatMap(({ start }) => start ?? time ?? [])
  if (starts.length === 0) return null
  const from = Math.min(...starts)
  const isOpen = tools.some(({ end }) => end === null)
  const to = Math.max(from, endOf(node) ?? from, isOpen ? (next?.time ?? Infinity) : from)
  // Some tools record one time for a whole call, which is that of its end.
  return { from: tools.some(({ start, end }) => start === end) ? Math.min(from, time ?? from) : from, to }
}

function printedIn(output: string): PrintedCommit[] {
  return Array.from(output.matchAll(COMMIT_LINE), ([, name = '', hash = '', subject = '']) => ({
    hash,
    subject,
    branch: name.includes(' ') ? null : name,
  }))
}

function gitCommandOf({ argv: [program, ...all], isRepeated }: SimpleCommand): GitCommand[] {
  const split = /^git(\.exe)?$/.test(program ?? '') ? splitGitArguments(all) : null
  return split ? [{ action: split.action, args: split.args, isRepeated }] : []
}

type ParsedCall = Pick<ShellCall, 'id' | 'folder' | 'commands' | 'git' | 'printed' | 'hasFailed' | 'hasFailedAdd'>

/** A history that grows keeps the objects of its unchanged nodes, so their bodies are read only once. */
const parsedByNode = new WeakMap<HistoryNode, ParsedCall[]>()

function parseCall(block: Block): ParsedCall[] {
  if (block.type !== 'tool' || block.command === undefined || block.declined) return []
  const { workdir, dir_path, directory, cwd } = obj(block.input)
  const commands = simpleCommandsIn(block.command)
  const git = commands.flatMap(gitCommandOf)
  const folder = str(workdir ?? dir_path ?? directory ?? cwd)
  const output = `${block.output ?? ''}\n${block.stderr ?? ''}`
  const printed = printedIn(output)
  const hasFailedAdd = ADD_ERROR.test(output)
  return [{ id: block.id, folder, commands, git, printed, hasFailed: toolFailed(block), hasFailedAdd }]
}

/** Reads only the steps that may commit and those just before, and the steps that ran at a time that `isWanted` accepts. */
export async function shellCallsOf(
  { actor, history, startedBy }: CallingTranscript,
  isWanted: (from: number, to: number) => boolean,
): Promise<ShellCall[]> {
  const calls: ShellCall[] = []
  const pace = pacer()
  const { nodes } = history.graph
  let earlier: ShellCall[] = []
  for (const [row, node] of nodes.entries()) {
    const times = node.kind === 'step' && node.tools ? timeOfCalls(node, nodes[row + 1]) : undefined
    if (times === undefined) continue
    let mayStage = false
    for (let next = row; next <= row + STEPS_BEFORE_COMMIT; next++) mayStage ||= nodes[next]?.mayCommit === true
    if (!mayStage && !(times && isWanted(times.from, times.to))) {
      earlier = []
      continue
    }
    const own = parsedByNode.get(node) ?? (await unlessRefused(history.body(node.id)))?.blocks.flatMap(parseCall)
    if (own) parsedByNode.set(node, own)
    for (const each of own ?? []) {
      const call = {
        ...each,
        actor,
        record: node.id,
        node: startedBy ?? node.id,
        earlier,
        ...(times ?? { from: 0, to: 0 }),
      }
      calls.push(call)
      earlier = [...earlier.slice(-2 * STEPS_BEFORE_COMMIT), call]
    }
    await pace()
  }
  return calls
}
