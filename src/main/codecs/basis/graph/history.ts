import { setImmediate } from 'node:timers/promises'
import { Refusal } from '../../../../shared/errors.ts'
import type { HistoryGraph, HistoryNode, RawRecord, Tokens } from '../../../../shared/model.ts'
import { markAbandoned, parentsFirst } from '../../../history/graph.ts'
import type { OpenHistory } from '../../../history/history.ts'
import { totalsOf } from '../../../history/nodes.ts'
import { sumTokens } from '../../../history/tools.ts'
import type { BasisRef, Conversation } from '../records.ts'
import { statusOf } from '../status.ts'
import type { Task } from '../store/tasks.ts'
import { attachChildren, attachCoordination, attachFacts } from './annotate.ts'
import { bodyOf } from './body.ts'
import type { Draft } from './draft.ts'
import { Journal } from './journal.ts'
import { draftNode } from './node.ts'
import { resumeOf } from './resume.ts'
import { auditRounds } from './rounds.ts'
import { completeRuns, UNFINISHED } from './runs.ts'
import { stopOf } from './stop.ts'
import { matchRounds, threadOf } from './thread.ts'

function markBranches(nodes: readonly HistoryNode[], head: string | null, rolledBack: ReadonlySet<string>): void {
  markAbandoned(nodes, head, 'rewound')
  for (const node of nodes) {
    if (!rolledBack.has(node.id) || rolledBack.has(node.parent ?? '')) continue
    node.marks = [...(node.marks ?? []).filter(({ text }) => text !== 'rewound'), { kind: 'info', text: 'rolled back' }]
  }
}

/** In a running agent, a head without a result is still in progress, not interrupted. */
function showAsInProgress(head: HistoryNode | undefined): void {
  if (head?.outcome !== 'interrupted') return
  head.outcome = 'ok'
  head.marks = head.marks?.filter((mark) => mark !== UNFINISHED)
}

function noticesOf({ agent, notices, audit }: Conversation, journal: Journal, drafts: readonly Draft[]): string[] {
  const all = new Set(notices)
  if (agent.project === null && agent.baseDir && /^([\\/]|[A-Za-z]:)/.test(agent.baseDir)) {
    all.add(`No workspace is recorded. The agent was set to work in ${agent.baseDir}.`)
  }
  if (audit.length === 0 && journal.usage.length > 0) {
    if (journal.hasSideUsage) all.add('The tokens include those spent by subagents and on compaction.')
    if (drafts.some(({ kind, round, outcome }) => kind === 'step' && !outcome && !round?.tokens)) {
      all.add('The tokens are a lower bound: basis records them only for tasks started from its command line.')
    }
  }
  return [...all]
}

function rawOf({ entries, round, raw }: Draft): RawRecord[] {
  const readable = entries.flatMap((entry) => {
    try {
      return entry.raw()
    } catch (error) {
      if (error instanceof Refusal) return []
      throw error
    }
  })
  return [...readable, ...raw, ...(round?.raw ?? []).map((read) => read())]
}

interface Assembly {
  /** Ordered so that parents come before their children. */
  drafts: Draft[]
  head: Draft | undefined
  rolledBack: Set<string>
  journal: Journal
  usage: Tokens[]
}

async function assemble(ref: BasisRef, conversation: Conversation, tasks: readonly Task[]): Promise<Assembly> {
  const { agent, memory, coordination, problems } = conversation
  const onCycle = (id: string): void => {
    problems.push({ file: ref.path, line: null, message: `The entry ${id} is its own ancestor.` })
  }
  const journal = new Journal(tasks, agent)
  const audited = auditRounds(conversation.audit, agent.provider)
  journal.enrich(audited)
  const rounds = audited.length > 0 ? audited : journal.rounds
  await setImmediate()

  const thread = threadOf(conversation.transcript, memory !== null, onCycle)
  await setImmediate()
  matchRounds(thread.drafts, rounds)
  const rolledBack = completeRuns(thread, conversation, rounds, journal, ref.path)
  // A damaged store may use one id for both a run and an entry.
  const drafts = [...new Map(thread.drafts.map((draft) => [draft.id, draft])).values()]
  await setImmediate()

  journal.attachStreams(drafts)
  attachChildren(drafts, ref.children)
  attachFacts(drafts, agent, tasks, journal.version)
  if (coordination) attachCoordination(drafts, coordination, agent, ref)
  const usage = audited.length > 0 ? audited.flatMap(({ tokens }) => tokens ?? []) : journal.usage
  return { drafts: parentsFirst(drafts, ({ id }) => onCycle(id)), head: thread.head, rolledBack, journal, usage }
}

function graphOf(
  ref: BasisRef,
  assembly: Assembly,
  conversation: Conversation,
  lastTask: Task | undefined,
): HistoryGraph {
  const { drafts, head, rolledBack, journal, usage } = assembly
  const nodes = drafts.map((draft) => draftNode(draft, conversation.agent))
  markBranches(nodes, head?.id ?? null, rolledBack)
  const status = statusOf(ref, conversation)
  if (status === 'running') showAsInProgress(nodes.find(({ id }) => id === head?.id))
  return {
    nodes,
    head: head?.id ?? null,
    status,
    ...totalsOf(nodes),
    // The nodes' sum would be too low, because some tokens were spent on calls that have no node.
    tokens: usage.length > 0 ? sumTokens(usage) : null,
    stop: status === 'failed' || status === 'interrupted' ? stopOf(conversation, head) : null,
    resume: status === 'running' ? null : resumeOf(conversation, lastTask),
    problems: conversation.problems,
    notices: noticesOf(conversation, journal, drafts),
  }
}

export async function openConversation(
  ref: BasisRef,
  conversation: Conversation,
  tasks: readonly Task[],
): Promise<OpenHistory> {
  const assembly = await assemble(ref, conversation, tasks)
  await setImmediate()
  const { drafts } = assembly
  const record = conversation.raw
  const byId = new Map<string, Draft>()
  for (const draft of drafts) for (const { id } of [draft, ...draft.entries]) byId.set(id, draft)
  const draftAt = (id: string): Draft => {
    const draft = byId.get(id)
    if (!draft) throw new Refusal(`${ref.id} has no node ${id}.`)
    return draft
  }
  return {
    graph: graphOf(ref, assembly, conversation, tasks.at(-1)),
    body: async (id) => bodyOf(draftAt(id)),
    raw: async (id) => [...rawOf(draftAt(id)), ...(id === drafts[0]?.id ? record : [])],
  }
}
