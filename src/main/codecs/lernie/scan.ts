// Reads each step once, and keeps only what the graph needs.
import { diagnosticsOf } from '../../../shared/diagnostics.ts'
import type { HistoryNode, Outcome, Problem } from '../../../shared/model.ts'
import { type NodeFacts, nodeOf } from '../../history/nodes.ts'
import { contextSize, joinUsage } from '../../history/tools.ts'
import type { Repository } from '../../storage/git/repository.ts'
import { str, timeOf } from '../../storage/shape.ts'
import { addResults, callStateOf } from './calls.ts'
import { type Folder, stepFolder } from './folder.ts'
import type { AgentRef, Program } from './layout.ts'
import { tokensOf } from './response.ts'
import { bodyOf, LOG_TAIL_BYTES, labelOf, readStep, type Step, statusAfter } from './step.ts'
import { mayHaveNewMessages, type PendingInput, pendingInputAt, pendingInputFor } from './transcript.ts'

/** The state of an agent at the time when it was read. */
export interface Agent {
  ref: AgentRef
  program: Program
  steps: readonly string[]
  repository: Repository | null
  /** The commit that the agent's branch points at. */
  tip: string | null
}

export interface ScannedStep {
  node: HistoryNode
  /** The call succeeded, so the step added to the branch. */
  succeeded: boolean
  commit: string | null
  /** The messages in the step's request that follow the model's last turn. */
  messages: string[]
  torn: boolean
  problems: Problem[]
}

/** Errors are ignored here, because they are reported when the commit itself is read. */
export async function pendingInputInCommit({ repository }: Agent, commit: string | null): Promise<PendingInput | null> {
  return repository && commit ? pendingInputAt(repository, commit).catch(() => null) : null
}

/** A step, with the results that only the next request or the transcript holds. */
export async function wholeStep(agent: Agent, index: number, folder: Folder, logBytes?: number): Promise<Step> {
  const step = readStep(folder, logBytes)
  if (step.calls.some(({ block }) => block.output === null)) {
    const next = agent.steps[index + 1]
    const pending = next ? pendingInputFor(stepFolder(agent.ref, next)) : await pendingInputInCommit(agent, agent.tip)
    addResults(step.calls, pending?.results ?? [])
  }
  return step
}

/** The outcome of the model call alone, regardless of the step's tool calls. */
function outcomeOf(step: Step): Outcome {
  if (statusAfter(step) === 'failed') return 'failed'
  return step.response?.outcome === 'complete' ? 'ok' : 'interrupted'
}

function stepNode(agent: AgentRef, id: string, step: Step, running: boolean): HistoryNode {
  const attempts = step.response?.attempts ?? []
  const spent = attempts.flatMap((attempt) => tokensOf(attempt) ?? [])
  const tokens = step.last && tokensOf(step.last)
  const facts: NodeFacts = {
    id,
    parent: null,
    aliases: [],
    kind: 'step',
    label: labelOf(step),
    outcome: running ? 'ok' : outcomeOf(step),
    time: timeOf(step.meta?.started_at),
    endTime: timeOf(step.meta?.ended_at),
    calls: step.calls.map((call) => callStateOf(call, running)),
    retries: Math.max(0, attempts.length - 1),
    model: attempts.findLast(({ model }) => model)?.model,
    callId: `${agent.id}/${id}`,
    usage: joinUsage(spent),
    contextTokens: tokens ? contextSize(tokens) : undefined,
    hasDiagnostics: diagnosticsOf(bodyOf(step)).length > 0,
  }
  const node = nodeOf(facts, null)
  // A step's JSON output includes these fields even when they are empty.
  node.tools ??= []
  node.hasDiagnostics ??= false
  return node
}

/** `steps` is the agent's folder. */
export async function scanStep(agent: Agent, steps: Folder, index: number): Promise<ScannedStep> {
  const name = agent.steps[index] as string
  const folder = steps.folder(name, [])
  const running = agent.ref.locked === true && index === agent.steps.length - 1
  const step = await wholeStep(agent, index, folder, LOG_TAIL_BYTES)
  const commit = str(step.meta?.commit) ?? null
  if (step.meta && commit === null) folder.report('meta.json', 'The file names no commit.')
  const pending = mayHaveNewMessages(folder)
    ? (pendingInputFor(folder) ?? (await pendingInputInCommit(agent, commit)))
    : null
  // A running agent may be in the middle of writing any file of its newest step, so only damaged complete lines count.
  const problems = folder.problems.filter(({ line }) => !running || line !== null)
  return {
    node: stepNode(agent.ref, name, step, running),
    succeeded: folder.names.includes('meta.json') || folder.names.includes('tools'),
    commit,
    messages: pending?.messages ?? [],
    torn: step.response?.torn ?? false,
    problems: problems.map((problem) => ({ ...problem, node: name })),
  }
}
