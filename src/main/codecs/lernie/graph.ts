// An agent's graph: its timeline, with its inbox, marks, totals and ending.

import type { HistoryGraph, Problem, Resume } from '../../../shared/model.ts'
import { type Totals, totalsOf } from '../../history/nodes.ts'
import { unreadFormatNotice } from '../../storage/git/formats.ts'
import type { Refs } from '../../storage/git/refs.ts'
import { UNFINISHED_LINE_NOTICE } from '../../storage/json-lines.ts'
import { addChildren, addDriverLog, addMarks, readDriverLog } from './annotations.ts'
import { inboxEntries, type MessageEntry } from './entries.ts'
import { stepFolder } from './folder.ts'
import { AGENT_BRANCHES, GITDIR, startOf, unreadFormatIn } from './layout.ts'
import { type AgentMark, readMarks } from './marks.ts'
import { type Agent, type ScannedStep, wholeStep } from './scan.ts'
import { LOG_TAIL_BYTES } from './step.ts'
import { stopAt } from './stop.ts'
import { statusOf } from './summary.ts'
import type { Timeline } from './timeline.ts'

export const TIP = 'tip'

function resumeOf({ ref, program }: Agent, marks: readonly AgentMark[]): Resume | null {
  const { layout, id, locked } = ref
  if (layout.git !== GITDIR || locked) return null
  // A message to an agent that awaits approval would only be queued, so `advance` has the held call checked again.
  const held = marks.some(({ kind }) => kind === 'held')
  return {
    cwd: null,
    argv: held ? [program, 'advance', layout.root, id] : [program, 'message', layout.root, id, 'Continue.'],
  }
}

function noticesOf({ ref, steps, repository }: Agent, scanned: readonly ScannedStep[], unbundled: number): string[] {
  const format = !repository && unreadFormatIn(ref.layout)
  return [
    format && unreadFormatNotice(format),
    ref.layout.git === null &&
      'This copy has no repository, so its files cannot be shown and its requests cannot be replayed.',
    ref.layout.git !== null &&
      steps.length === 0 &&
      !ref.locked &&
      'There are no step records for this agent, so its calls, tokens and ending are unknown.',
    unbundled > 0 &&
      `The bundle lacks the commits of ${unbundled} of the steps. This happens after a compaction or a retarget.`,
    scanned.at(-1)?.torn && UNFINISHED_LINE_NOTICE,
  ].filter((notice) => typeof notice === 'string')
}

function refProblems({ ref, repository, tip }: Agent, marks: readonly AgentMark[]): Problem[] {
  if (!repository) return []
  const messages = marks.flatMap((mark) => (mark.damage ? `${mark.ref}: ${mark.damage}` : []))
  if (tip === null) messages.push(`The branch ${AGENT_BRANCHES}${ref.id} is missing.`)
  return messages.map((message) => ({ file: repository.path, line: null, message }))
}

/** A placeholder node for an agent without entries, to which the branch tip and the driver's log are attached. */
function startEntry({ ref, tip }: Agent): MessageEntry {
  return {
    node: {
      id: 'start',
      parent: null,
      aliases: [],
      kind: 'event',
      label: 'Agent created',
      outcome: 'ok',
      time: startOf(ref.id),
    },
    before: tip,
    after: tip,
    body: async () => ({ blocks: [], fields: [] }),
    raw: () => [],
  }
}

/** Each entry follows the one before it. */
export function chainOf(entries: readonly MessageEntry[]): Pick<HistoryGraph, 'nodes' | 'head'> & Totals {
  const nodes = entries.map(({ node }, index) => ({ ...node, parent: entries[index - 1]?.node.id ?? null }))
  return { nodes, head: nodes.at(-1)?.id ?? null, ...totalsOf(nodes) }
}

export async function buildGraph(
  agent: Agent,
  refs: Refs,
  timeline: Timeline,
  scanned: readonly ScannedStep[],
): Promise<{ graph: HistoryGraph; entries: MessageEntry[] }> {
  const { ref, repository, steps, tip } = agent
  const marks = repository ? await readMarks(repository, refs, ref.id) : []
  const problems = [...timeline.problems, ...refProblems(agent, marks)]
  const recorded = timeline.entries.length > 0 ? timeline.entries : [startEntry(agent)]
  const ending = recorded.findLast(({ node }) => node.kind === 'step') ?? (recorded.at(-1) as MessageEntry)
  addMarks(recorded, ending, marks)
  addChildren(recorded, ref)
  const driverLog = readDriverLog(ref, problems)
  if (driverLog) addDriverLog(ending, driverLog)
  const entries = [...recorded, ...inboxEntries(ref, problems).map((entry) => ({ ...entry, before: tip, after: tip }))]
  if (tip !== null) (entries.at(-1) as MessageEntry).node.aliases = [TIP]

  const newest = steps.at(-1)
  const last = newest ? await wholeStep(agent, steps.length - 1, stepFolder(ref, newest), LOG_TAIL_BYTES) : null
  const status = statusOf(ref, last)
  const currentMarks = marks.filter(({ kind, oid }) => oid === tip || kind === 'held')
  const stop =
    newest && last && (status === 'failed' || status === 'interrupted')
      ? stopAt(newest, last, currentMarks, driverLog?.text ?? '')
      : null
  const resume = resumeOf(agent, marks)
  const notices = noticesOf(agent, scanned, timeline.unbundled)
  return { graph: { ...chainOf(entries), status, stop, resume, problems, notices }, entries }
}
