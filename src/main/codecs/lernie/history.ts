// Opens an agent, and follows it as it grows.

import { join } from 'node:path'
import { Refusal } from '../../../shared/errors.ts'
import type { HistoryGraph } from '../../../shared/model.ts'
import type { Snapshot } from '../../files/snapshot.ts'
import type { SourceHistory, StoredSource } from '../../files/source.ts'
import type { OpenHistory, OpenOptions } from '../../history/history.ts'
import { pacer } from '../../io/pacing.ts'
import type { Refs } from '../../storage/git/refs.ts'
import type { Repository } from '../../storage/git/repository.ts'
import { stepStamp } from './agents.ts'
import { Changes } from './changes.ts'
import type { MessageEntry } from './entries.ts'
import { stepFolder } from './folder.ts'
import { buildGraph, chainOf, TIP } from './graph.ts'
import {
  AGENT_BRANCHES,
  type AgentRef,
  agentFolder,
  CONFIG_BRANCHES,
  GITDIR,
  openRepository,
  type Program,
  refsOf,
  stepNames,
} from './layout.ts'
import { programOf } from './program.ts'
import type { Rebuilder } from './rebuild.ts'
import { replayStep } from './replay.ts'
import { type Agent, type ScannedStep, scanStep } from './scan.ts'
import { CAVEAT, Trees } from './snapshots.ts'
import { Timeline } from './timeline.ts'
import { verify } from './verify.ts'

const STEPS_PER_REPORT = 250

/** The state that one read of the agent passes to the next. */
interface CarriedState {
  program: Program
  git: { repository: Repository; trees: Trees; changes: Changes } | null
  /** The steps that a later one follows, which no longer change. */
  finished: readonly ScannedStep[]
}

function viewOf(
  graph: HistoryGraph,
  entries: readonly MessageEntry[],
  { tip, ref }: Agent,
  trees: Trees | undefined,
): SourceHistory {
  const byId = new Map(entries.map((entry) => [entry.node.id, entry]))
  const entryOf = (node: string): MessageEntry => {
    const entry = node === TIP ? entries.at(-1) : byId.get(node)
    if (!entry) throw new Refusal(`The agent has no node ${node}.`)
    return entry
  }
  const files = async (node: string, side: 'before' | 'after'): Promise<Snapshot | null> => {
    const commit = node === TIP ? tip : byId.get(node)?.[side]
    return trees && commit ? trees.snapshot(commit) : null
  }
  const fileSource: StoredSource = {
    kind: 'stored',
    caveat: CAVEAT,
    root: null,
    worktrees: join(ref.layout.root, 'agents'),
    usualSide: 'before',
    at: files,
  }
  return {
    graph,
    body: async (node) => entryOf(node).body(),
    raw: async (node) => entryOf(node).raw(),
    ...(trees && { fileSource }),
  }
}

function replayerOf({ ref, steps }: Agent, git: CarriedState['git'], refs: Refs): OpenHistory['replay'] {
  const configHeads = [...refs].filter(([name]) => name.startsWith(CONFIG_BRANCHES)).map(([, oid]) => oid)
  let rebuilder: Rebuilder | null = null
  return async (node) => {
    if (!steps.includes(node)) return null
    // Loaded late, with the YAML and glob libraries that only a replay needs.
    if (git) rebuilder ??= new (await import('./rebuild.ts')).Rebuilder(git.repository, git.trees, ref.id, configHeads)
    return replayStep(stepFolder(ref, node), rebuilder)
  }
}

/** The first and last of the finished steps: enough to tell an agent that grew from one that was replaced. */
function stampOfEnds(ref: AgentRef, finished: readonly ScannedStep[]): string {
  return [finished[0], finished.at(-1)].map((step) => step && stepStamp(stepFolder(ref, step.node.id).file())).join()
}

async function read(
  ref: AgentRef,
  steps: readonly string[],
  { program, git, finished }: CarriedState,
  options: OpenOptions,
): Promise<OpenHistory> {
  const refs = refsOf(ref.layout, (name) => name.endsWith(`/${ref.id}`) || name.startsWith(CONFIG_BRANCHES))
  const agent: Agent = {
    ref,
    program,
    steps,
    repository: git?.repository ?? null,
    tip: (git && refs.get(AGENT_BRANCHES + ref.id)) ?? null,
  }
  const timeline = new Timeline(agent, git?.changes)
  const scanned: ScannedStep[] = []
  const soFar = (): OpenHistory => {
    const { entries, problems } = timeline
    const rest = { status: 'unknown' as const, stop: null, resume: null, problems: [...problems], notices: [] }
    return viewOf({ ...chainOf(entries), ...rest }, [...entries], agent, git?.trees)
  }
  const folder = stepFolder(ref, '')
  const pace = pacer(options.signal)
  for (const index of steps.keys()) {
    const step = finished[index] ?? (await scanStep(agent, folder, index))
    scanned.push(step)
    await timeline.addStep(step, index)
    if (scanned.length % STEPS_PER_REPORT === 0) options.onProgress?.(scanned.length / steps.length, soFar)
    await pace()
  }
  await timeline.finish()
  const { graph, entries } = await buildGraph(agent, refs, timeline, scanned)

  // The step before the newest may still be waiting for results that the newest one's request holds.
  const carried = { program, git, finished: scanned.slice(0, -2) }
  const ends = stampOfEnds(ref, carried.finished)
  return {
    ...viewOf(graph, entries, agent, git?.trees),
    replay: replayerOf(agent, git, refs),
    verify: () => verify(agent, entries, graph.problems),
    async update(next) {
      // A bundle never grows: it was replaced.
      if (git && ref.layout.git !== GITDIR) return null
      // The agent's first step shows which program wrote it, so an agent that had no step is opened afresh.
      if (steps.length === 0) return openAgent(next as AgentRef)
      const now = stepNames(agentFolder(ref.layout, ref.id))
      const onlyGrew = steps.every((name, index) => now[index] === name) && stampOfEnds(ref, carried.finished) === ends
      return onlyGrew ? read(next as AgentRef, now, carried, {}) : null
    },
  }
}

export async function openAgent(ref: AgentRef, options: OpenOptions = {}): Promise<OpenHistory> {
  const steps = stepNames(agentFolder(ref.layout, ref.id))
  const program = programOf(ref, steps[0])
  const repository = openRepository(ref.layout)
  const git = repository && {
    repository,
    trees: new Trees(repository, program),
    changes: new Changes(repository, program),
  }
  return read(ref, steps, { program, git, finished: [] }, options)
}
