// Opens a transcript as a history, and adds what the shared graph builder cannot know.

import { join } from 'node:path'
import type { HistoryNode, Resume } from '../../../shared/model.ts'
import { type EventSource, eventSource, type SourceHistory } from '../../files/source.ts'
import type { GraphOptions } from '../../history/builder/node-cache.ts'
import type { Fact } from '../../history/facts.ts'
import type { HistoryRef, OpenHistory, OpenOptions } from '../../history/history.ts'
import { type LineSource, openLines, type ReadState } from '../../history/line-history.ts'
import { promptLabel } from '../../history/message-labels.ts'
import { sumTokens } from '../../history/tools.ts'
import { lstatOf } from '../../io/files.ts'
import { type Json, str, timeOf } from '../../storage/shape.ts'
import { type AcceptedPlan, acceptedPlanOf, withAcceptedPlan } from './accepted-plan.ts'
import { Budget } from './budget.ts'
import { factOf } from './facts.ts'
import { readHead } from './head.ts'
import { locationOf, type TranscriptLocation } from './layout.ts'
import { BOOKKEEPING, spillOf } from './record.ts'
import { SideFiles } from './retention.ts'
import { titlesIn } from './scan.ts'
import { flatAgentInput, spawnedIn } from './subagents.ts'
import { checkedPath } from './summary.ts'

/** The node for a 2.0.x agent's prompt, which only its parent recorded. */
const GIVEN_PROMPT = 'prompt'
const CAVEAT =
  'Claude Code records the files that its tools read and edit. A change by a command or a person is known only after Claude Code reads the file again.'
const COPIED_NOTICE =
  'This transcript is outside its .claude folder, so its checkpoints and large tool results may be missing.'
const NO_BACKUPS_NOTICE = 'This store has no file-history folder, so the backups of edited files are missing.'
const CLEANED_NOTICE = 'Claude Code has cleaned up old backups or large results of this session.'
const LOWER_BOUND_NOTICE = 'Token totals are a lower bound: the calls that compact a conversation are not recorded.'

function withGivenPrompt(history: OpenHistory, text: string): OpenHistory {
  const { graph } = history
  const label = promptLabel(text)
  const prompt: HistoryNode = {
    id: GIVEN_PROMPT,
    parent: null,
    aliases: [],
    kind: 'prompt',
    label,
    outcome: 'ok',
    time: null,
  }
  const nodes = [prompt, ...graph.nodes.map((node, index) => (index === 0 ? { ...node, parent: GIVEN_PROMPT } : node))]
  return {
    ...history,
    graph: { ...graph, nodes },
    body: async (node) =>
      node === GIVEN_PROMPT ? { blocks: [{ type: 'text', text }], fields: [] } : history.body(node),
    raw: async (node) => (node === GIVEN_PROMPT ? [] : history.raw(node)),
  }
}

class Transcript implements LineSource {
  readonly #path: string
  readonly #location: TranscriptLocation
  readonly #sideFiles = new SideFiles()
  readonly #budget = new Budget()
  /** When each call that has no result yet began to run, which is after any wait for permission. */
  readonly #started = new Map<unknown, number | null>()
  readonly #plan: AcceptedPlan | null
  #isAtStart = true
  #project: string | null = null
  #sessionId: string | null = null
  /** Where a worktree or `/cd` last took the session. */
  #movedTo: string | undefined

  constructor(path: string, location: TranscriptLocation) {
    this.#path = path
    this.#location = location
    this.#plan = acceptedPlanOf(path)
  }

  factOf(record: Json): Fact | null {
    const { isAgent } = this.#location
    const fact = withAcceptedPlan(factOf(record, isAgent, this.#location), this.#plan)
    // A side question starts at a record of its parent's file.
    if (fact?.parent && isAgent && this.#isAtStart) fact.traits = { ...fact.traits, looseParent: true }
    for (const part of fact && this.#started.size > 0 ? fact.parts : []) {
      if (part.type !== 'result' || !this.#started.has(part.id)) continue
      part.span = { start: this.#started.get(part.id) ?? null, end: null }
      this.#started.delete(part.id)
    }
    return fact
  }

  observe(record: Json, fact: Fact | null, line: number): void {
    this.#project ??= str(record.cwd) ?? null
    this.#budget.observe(record, fact)
    if (!fact) {
      if (record.type === 'relocated') this.#movedTo = str(record.relocatedCwd) ?? this.#movedTo
      if (record.type === 'call-started') this.#started.set(record.toolUseId, timeOf(record.timestamp))
      this.#sideFiles.noteCheckpoint(record, line)
      return
    }
    this.#isAtStart = false
    this.#sessionId ??= str(record.sessionId) ?? null
    for (const part of fact.parts) {
      const spill = part.type === 'result' && part.whole && spillOf(part.output)
      if (spill) this.#sideFiles.noteSpill(spill, { line, time: fact.time, node: fact.id })
    }
  }

  isHidden(record: Json): boolean {
    return BOOKKEEPING.test(str(record.type) ?? '')
  }

  graphOptions(): GraphOptions {
    return {
      project: this.#project,
      spawned: spawnedIn(this.#location),
      branchMark: 'rewound',
      ending: this.#budget.ending,
    }
  }

  complete(history: OpenHistory, reading: ReadState): SourceHistory {
    const { graph } = history
    const location = this.#location
    const { problems, cleanedUp, lacksBackups } = this.#sideFiles.missingFiles(location, reading.builder.updatedAt)
    graph.tokens ??= sumTokens([])
    graph.resume = this.#resume()
    if (location.home !== null)
      for (const { line, message, node } of problems) graph.problems.push({ file: this.#path, line, message, node })
    if (location.home === null && (problems.length > 0 || cleanedUp)) graph.notices.push(COPIED_NOTICE)
    else if (lacksBackups) graph.notices.push(NO_BACKUPS_NOTICE)
    else if (cleanedUp) graph.notices.push(CLEANED_NOTICE)
    if (graph.nodes.some(({ kind }) => kind === 'compaction')) graph.notices.push(LOWER_BOUND_NOTICE)
    const given = graph.nodes[0]?.kind === 'step' && str(flatAgentInput(this.#path, location, this.#sessionId).prompt)
    const whole = typeof given === 'string' ? withGivenPrompt(history, given) : history
    const load: EventSource['load'] = async () =>
      (await import('./files/source.ts')).loadEvents(this.#path, this.#sessionId)
    const update: OpenHistory['update'] = async (ref) => {
      const updated = (await history.update?.(ref)) ?? null
      // The records of a plan that turns out to be accepted have been read as a refusal.
      return updated?.graph.status === 'interrupted' && !this.#plan && acceptedPlanOf(this.#path) ? null : updated
    }
    return { ...whole, update, fileSource: eventSource({ caveat: CAVEAT, root: this.#project, load }) }
  }

  #resume(): Resume | null {
    const { home, session } = this.#location
    // Outside its store a file may have been renamed.
    const id = home === null ? (this.#sessionId ?? session) : (session ?? this.#sessionId)
    return id && !id.startsWith('-') ? { cwd: this.#baseFolder(), argv: ['claude', '--resume', id] } : null
  }

  /** A subagent's own records do not say where its session began, nor where it went. */
  #baseFolder(): string | null {
    const { isAgent, projectFolder, session } = this.#location
    const sessionFile = isAgent && session !== null ? join(projectFolder, `${session}.jsonl`) : null
    const liesInOwnFolder =
      this.#project !== null && projectFolder.endsWith(this.#project.replace(/[^A-Za-z0-9]/g, '-'))
    if (!sessionFile || liesInOwnFolder || !lstatOf(sessionFile)?.isFile()) return this.#movedTo ?? this.#project
    try {
      return titlesIn(sessionFile).movedTo ?? readHead(sessionFile, false).cwd ?? this.#project
    } catch {
      return this.#project
    }
  }
}

export async function open(ref: HistoryRef, options?: OpenOptions): Promise<OpenHistory> {
  const location = locationOf(ref.path)
  return openLines(checkedPath(ref.path, location), new Transcript(ref.path, location), options)
}
