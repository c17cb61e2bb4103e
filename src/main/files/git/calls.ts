// The shell calls of a history and its subagents, read as what they asked of git and what git answered.
import { toolFailed } from '../../../shared/diagnostics.ts'
import { endOf } from '../../../shared/format.ts'
import type { HistoryNode, ToolBlock } from '../../../shared/model.ts'
import type { OpenHistory } from '../../history/history.ts'
import { pacer } from '../../io/pacing.ts'
import { splitGitArguments } from '../shell/git.ts'
import { type SimpleCommand, simpleCommandsIn } from '../shell/simple-commands.ts'

/** As in `[main (root-commit) a1b2c3d] Fix the total`. Git translates "root-commit" and "detached HEAD". */
const COMMIT_LINE = /(?<!\S)\[([^\]\n]{1,300}?)(?: \([^)\n]{1,40}\))? ([0-9a-f]{7,64})\] ([^\r\n]*)/g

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
  block: ToolBlock
  /** The calls of the step ran between these times. */
  from: number
  to: number
  commands: SimpleCommand[]
  git: GitCommand[]
  printed: PrintedCommit[]
  hasFailed: boolean
}

export interface CallingTranscript {
  actor: string
  history: OpenHistory
  /** For a subagent, the step of the history in question that started it. */
  startedBy?: string
}

/** When a step's calls ran. A call without a result ran until the next node, or may still be running. */
export function timeOfCalls(node: HistoryNode, next: HistoryNode | undefined): { from: number; to: number } | null {
  const { tools = [], time } = node
  const starts = tools.flatMap(({ start }) => start ?? time ?? [])
  if (starts.length === 0) return null
  const from = Math.min(...starts)
  const isOpen = tools.some(({ end }) => end === null)
  const to = Math.max(from, endOf(node) ?? from, isOpen ? (next?.time ?? Infinity) : from)
  // Some tools record one time for a whole call, which is that of its end.
  return { from: tools.some(({ start, end }) => start === end) ? Math.min(from, time ?? from) : from, to }
}

function printedIn({ output, stderr }: ToolBlock): PrintedCommit[] {
  return Array.from(
    `${output ?? ''}\n${stderr ?? ''}`.matchAll(COMMIT_LINE),
    ([, name = '', hash = '', subject = '']) => ({
      hash,
      subject,
      branch: name.includes(' ') ? null : name,
    }),
  )
}

function gitCommandOf({ argv: [program, ...all], isRepeated }: SimpleCommand): GitCommand[] {
  const split = /^git(\.exe)?$/.test(program ?? '') ? splitGitArguments(all) : null
  return split ? [{ action: split.action, args: split.args, isRepeated }] : []
}

/** Reads only the steps that name a git command that can commit, or that ran at a time that `isWanted` accepts. */
export async function shellCallsOf(
  { actor, history, startedBy }: CallingTranscript,
  isWanted: (from: number, to: number) => boolean,
): Promise<ShellCall[]> {
  const calls: ShellCall[] = []
  const pace = pacer()
  const { nodes } = history.graph
  for (const [row, node] of nodes.entries()) {
    if (node.kind !== 'step' || !node.tools) continue
    const times = timeOfCalls(node, nodes[row + 1])
    if (!node.mayCommit && !(times && isWanted(times.from, times.to))) continue
    for (const block of (await history.body(node.id)).blocks) {
      if (block.type !== 'tool' || block.command === undefined || block.declined) continue
      const commands = simpleCommandsIn(block.command)
      calls.push({
        actor,
        record: node.id,
        node: startedBy ?? node.id,
        block,
        ...(times ?? { from: 0, to: 0 }),
        commands,
        git: commands.flatMap(gitCommandOf),
        printed: printedIn(block),
        hasFailed: toolFailed(block),
      })
    }
    await pace()
  }
  return calls
}
