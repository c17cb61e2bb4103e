import { Refusal } from '../../../../shared/errors.ts'
import type { HistoryGraph, HistoryNode, RawRecord, Tokens } from '../../../../shared/model.ts'
import type { OpenHistory } from '../../codec.ts'
import { markAbandoned, parentsFirst } from '../../common/graph.ts'
import { sumTokens } from '../../common/tools.ts'
import type { BasisRef, Conversation } from '../records.ts'
import { statusOf } from '../status.ts'
import type { Task } from '../store/tasks.ts'
import { attachChildren, attachCoordination, attachFacts } from './annotate.ts'
import { bodyOf } from './body.ts'
import type { Draft } from './draft.ts'
import { nodeOf } from './node.ts'
import { auditRounds, enrich, type Journal, journalOf, type Round } from './rounds.ts'
import { completeRuns } from './runs.ts'
import { resumeOf, stopOf } from './stop.ts'
import { matchRounds, threadOf } from './thread.ts'

function markBranches(nodes: readonly HistoryNode[], head: string | null, rolledBack: ReadonlySet<string>): void {
  markAbandoned(nodes, head, 'rewound')
  for (const node of nodes) {
    if (!rolledBack.has(node.id) || rolledBack.has(node.parent ?? '')) continue
    node.marks = [...(node.marks ?? []).filter(({ text }) => text !== 'rewound'), { kind: 'info', text: 'rolled back' }]
  }
}

function usageOf(audited: readonly Round[], journal: Journal): Tokens[] {
  return audited.length > 0 ? audited.flatMap(({ tokens }) => tokens ?? []) : journal.usage
}

function noticesOf({ agent, notices, audit }: Conversation, journal: Journal, drafts: readonly Draft[]): string[] {
  const all = new Set(notices)
  if (agent.project === null && agent.baseDir && /^([\\/]|[A-Za-z]:)/.test(agent.baseDir)) {
    all.add(`No workspace is recorded. The agent was set to work in ${agent.baseDir}.`)
  }
  if (audit.length === 0 && journal.usage.length > 0) {
    if (journal.hasSideUsage) all.add('The tokens include those spent by subagents and on compaction.')
    if (drafts.some(({ kind, round, outcome }) => kind === 'step' && !outcome && !round?.tokens)) {
      all.add('The tokens are a lower bound: only steps that a CLI task drove record them.')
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

export function openConversation(ref: BasisRef, conversation: Conversation, tasks: readonly Task[]): OpenHistory {
  const { agent, memory, coordination, problems } = conversation
  const onCycle = (id: string): void => {
    problems.push({ file: ref.path, line: null, message: `The entry ${id} is its own ancestor.`, node: id })
  }
  const journal = journalOf(tasks, agent.id, agent.provider)
  const audited = auditRounds(conversation.audit, agent.provider)
  enrich(audited, journal)
  const rounds = audited.length > 0 ? audited : journal.rounds

  const thread = threadOf(conversation.transcript, memory !== null, onCycle)
  matchRounds(thread.drafts, rounds)
  const rolledBack = completeRuns(thread, conversation, rounds, journal, ref.path)
  const byId = new Map(thread.drafts.map((draft) => [draft.id, draft]))
  const inOrder = [...byId.values()]
  attachChildren(inOrder, ref.children)
  attachFacts(inOrder, agent, tasks, journal.version)
  if (coordination) attachCoordination(inOrder, coordination, agent, ref)

  const nodes = parentsFirst(inOrder, ({ id }) => onCycle(id)).map(nodeOf)
  const head = thread.head?.id ?? null
  markBranches(nodes, head, rolledBack)
  const tools = nodes.flatMap((node) => node.tools ?? [])
  const usage = usageOf(audited, journal)
  const status = statusOf(conversation)
  const graph: HistoryGraph = {
    nodes,
    head,
    status,
    toolCalls: tools.length,
    toolErrors: tools.filter(({ failed }) => failed).length,
    tokens: usage.length > 0 ? sumTokens(usage) : null,
    stop: status === 'failed' || status === 'interrupted' ? stopOf(conversation, thread.head) : null,
    resume: resumeOf(tasks.at(-1), coordination === undefined),
    problems,
    notices: noticesOf(conversation, journal, inOrder),
  }

  for (const draft of inOrder) for (const { id } of draft.entries) if (!byId.has(id)) byId.set(id, draft)
  const draftAt = (id: string): Draft => {
    const draft = byId.get(id)
    if (!draft) throw new Refusal(`${ref.id} has no node ${id}.`)
    return draft
  }
  return {
    graph,
    body: async (id) => bodyOf(draftAt(id)),
    raw: async (id) => [...rawOf(draftAt(id)), ...(id === nodes[0]?.id ? conversation.raw : [])],
  }
}
