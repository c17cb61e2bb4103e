// Reads a run's steps, with those of its subagents, in the order in which they happened.

import { toolFailed } from '../../shared/diagnostics.ts'
import { unlessRefused } from '../../shared/errors.ts'
import { endOf } from '../../shared/format.ts'
import type { HistoryNode, NodeBody, TestRun, ToolBlock } from '../../shared/model.ts'
import { mayRunTests, testRunOf } from '../../shared/test-runs.ts'
import type { Write } from '../files/authors/writing-calls.ts'
import type { FileHistory } from '../files/file-history.ts'
import type { OpenHistory } from '../history/history.ts'
import { pacer } from '../io/pacing.ts'

export interface Subagent {
  id: string
  open(): Promise<OpenHistory>
}

export interface Command {
  /** Empty for a call that polls an earlier command. */
  text: string
  /** Kept only for git's commands. */
  output: string
  /** It has a result, and the user did not refuse it. */
  hasRun: boolean
  failed: boolean
  tests: TestRun | undefined
}

export interface Step {
  /** The id of the run's own node: the step itself, or the one that started its subagent. */
  node: string
  isSubagents: boolean
  time: number
  isPrompt: boolean
  /** It is on a branch that was rewound. Its effects on files may remain. */
  isAbandoned: boolean
  commands: Command[]
  writes: Write[]
}

export interface Steps {
  all: Step[]
  /** By the id or alias of a node of the run or of a subagent. */
  of(record: string): Step | undefined
  /** The nodes that started a subagent whose records are missing. */
  withLostSubagents: ReadonlySet<string>
}

function commandOf(tool: ToolBlock): Command[] {
  if (tool.command === undefined && !mayRunTests(tool)) return []
  const { command: text = '', output, declined } = tool
  return [
    {
      text,
      output: /\bgit\b/.test(text) ? (output ?? '') : '',
      hasRun: output !== null && !declined,
      failed: toolFailed(tool),
      tests: testRunOf(tool),
    },
  ]
}

/** `subagents` must give a parent before its children. `onBody` sees each body, since none is kept. */
export async function readSteps(
  files: FileHistory,
  subagents: readonly Subagent[],
  onBody: (step: Step, body: NodeBody) => void,
): Promise<Steps> {
  const all: Step[] = []
  const byRecord = new Map<string, Step>()
  const unread = new Map<string, Step>()
  const pace = pacer()

  async function read(history: OpenHistory, starter?: Step): Promise<void> {
    let time = starter?.time ?? 0
    const stepOf = (node: HistoryNode, { blocks }: NodeBody): Step => ({
      node: starter?.node ?? node.id,
      isSubagents: starter !== undefined,
      time,
      isPrompt: !starter && node.kind === 'prompt',
      isAbandoned: Boolean(node.abandoned || starter?.isAbandoned),
      commands: blocks.flatMap((block) => (block.type === 'tool' ? commandOf(block) : [])),
      writes: [],
    })
    for (const node of history.graph.nodes) {
      // A subagent can start with a copy of its parent's steps.
      if (starter && node.inherited) continue
      // A step that waits for a subagent comes before that subagent's steps.
      time = Math.max(time, (node.children ? node.time : (endOf(node) ?? node.time)) ?? 0)
      const body = (await unlessRefused(history.body(node.id))) ?? { blocks: [], fields: [] }
      const step = stepOf(node, body)
      all.push(step)
      for (const record of [node.id, ...node.aliases]) if (!byRecord.has(record)) byRecord.set(record, step)
      for (const child of node.children ?? []) if (!unread.has(child)) unread.set(child, step)
      onBody(step, body)
      await pace()
    }
  }

  await read(files.tree.history)
  const own = all.slice()
  for (const { id, open } of subagents) {
    const history = await unlessRefused(open())
    if (!history) continue
    const startedAt = history.graph.nodes[0]?.time ?? 0
    const starter = unread.get(id) ?? own.findLast(({ time }) => time <= startedAt) ?? own[0]
    if (starter) await read(history, starter)
    unread.delete(id)
  }
  for (const { by, writes } of (await unlessRefused(files.writingCalls())) ?? [])
    byRecord.get(by.record)?.writes.push(...writes)
  return {
    all: all.sort((a, b) => a.time - b.time),
    of: (record) => byRecord.get(record),
    withLostSubagents: new Set(unread.values().map(({ node }) => node)),
  }
}
