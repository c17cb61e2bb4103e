// Puts an agent's steps, messages and compactions in order, each with the commits that hold its files.

import { join } from 'node:path'
import { messageOf } from '../../../shared/errors.ts'
import type { Problem } from '../../../shared/model.ts'
import { MissingObject } from '../../storage/git/objects.ts'
import { timeOf } from '../../storage/shape.ts'
import { transcriptEntries } from './bare-bundle.ts'
import { type BranchSegment, segmentBetween, summariesAt } from './branch.ts'
import type { Changes } from './changes.ts'
import { compactionEntry, type MessageEntry, messageEntry } from './entries.ts'
import { stepFolder } from './folder.ts'
import { agentFolder, GITDIR, parentOf, startOf } from './layout.ts'
import { type Agent, pendingInputInCommit, type ScannedStep, wholeStep } from './scan.ts'
import { bodyOf, rawOf } from './step.ts'
import { parseMessage } from './transcript.ts'

/** A child or a fork may begin with messages that were sent to the agent it came from. */
function withoutInherited(opening: readonly string[], id: string): readonly string[] {
  const headers = opening.map((source) => parseMessage(source).header)
  const fromParent = headers.findIndex(({ from }) => from === parentOf(id))
  const sinceStart = headers.findIndex((header) => (timeOf(header.deposited_at) ?? Infinity) >= (startOf(id) ?? 0))
  return opening.slice(fromParent >= 0 ? fromParent : sinceStart)
}

export class Timeline {
  readonly entries: MessageEntry[] = []
  readonly problems: Problem[] = []
  /** How many steps' commits are missing from a git bundle because no branch reaches them. */
  unbundled = 0
  readonly #agent: Agent
  readonly #changes: Changes | undefined
  readonly #messages = new Set<string>()
  readonly #compactors = new Set<string>()
  #messageCount = 0
  /** The entries since the last successful step. Their commits are known only once the next commit is read. */
  #waiting: { entry: MessageEntry; from?: string }[] = []
  #lastSuccess: MessageEntry | null = null
  #summaries: string | undefined

  constructor(agent: Agent, changes: Changes | undefined) {
    this.#changes = changes
    this.#agent = agent
  }

  async addStep(scanned: ScannedStep, index: number): Promise<void> {
    const agent = this.#agent
    const { node, succeeded, commit } = scanned
    this.#addMessages(scanned.messages, join(agentFolder(agent.ref.layout, agent.ref.id), node.id, 'request.json'))
    for (const problem of scanned.problems) this.problems.push(problem)
    const entry: MessageEntry = {
      node: { ...node },
      before: commit,
      after: null,
      body: async () => bodyOf(await wholeStep(agent, index, stepFolder(agent.ref, node.id))),
      raw: () => rawOf(stepFolder(agent.ref, node.id)),
    }
    if (succeeded) {
      if (!(await this.#advanceTo(commit, node.id))) entry.before = null
      this.entries.push(entry)
      this.#lastSuccess = entry
    } else {
      this.#waiting.push({ entry })
    }
  }

  /** Adds what the branch holds beyond the last step. */
  async finish(): Promise<void> {
    const { ref, steps, tip, repository } = this.#agent
    if (repository && tip && steps.length === 0 && ref.layout.git !== GITDIR) {
      const entries = await this.#attempt(undefined, () => transcriptEntries(repository, ref.id, tip))
      for (const entry of entries ?? []) this.entries.push(entry)
      return
    }
    this.#addMessages((await pendingInputInCommit(this.#agent, tip))?.messages ?? [], repository?.path ?? '')
    await this.#advanceTo(tip)
  }

  /** A message stays at the end of the requests until the model answers it. */
  #addMessages(sources: readonly string[], file: string): void {
    const { id } = this.#agent.ref
    const fresh = sources.filter((source) => !this.#messages.has(source))
    const own = this.#messages.size === 0 ? withoutInherited(fresh, id) : fresh
    for (const source of fresh) this.#messages.add(source)
    for (const source of own) {
      const entry = messageEntry(id, `message-${++this.#messageCount}`, source, file)
      this.#waiting.push({ entry, from: parseMessage(source).header.from })
    }
  }

  /**
   * Assigns commits to the entries that were waiting for `commit`. Returns false if it is unknown or cannot be read.
   */
  async #advanceTo(commit: string | null, node?: string): Promise<boolean> {
    const first = this.entries.length
    const earlier = this.#lastSuccess
    const segment = await this.#attempt(node, () => this.#segmentTo(commit))
    if (earlier) earlier.after = segment?.settled ?? null
    if (segment) this.#addCompaction(segment)
    this.#place(segment)
    for (const entry of [...(earlier ? [earlier] : []), ...this.entries.slice(first)]) await this.#flagEdits(entry)
    return segment !== null
  }

  async #segmentTo(commit: string | null): Promise<BranchSegment | null> {
    const { repository, ref } = this.#agent
    if (!repository || commit === null) return null
    const summaries = await summariesAt(repository, commit)
    const from = this.#lastSuccess?.before ?? null
    const direct: BranchSegment = { settled: commit, deliveries: [], compaction: null }
    // Most steps follow the last one directly, and then the commits between them need not be read.
    const isDirect = this.#waiting.length === 0 && summaries === this.#summaries
    this.#summaries = summaries
    // If ancestors are missing, only the detail between the two steps is lost.
    return isDirect ? direct : segmentBetween(repository, ref.id, from, commit).catch(() => direct)
  }

  #addCompaction({ compaction, settled }: BranchSegment): void {
    const { repository, ref } = this.#agent
    // After a retarget, the same compaction appears again.
    if (!repository || !compaction?.compactor.startsWith(ref.id) || this.#compactors.has(compaction.compactor)) return
    this.#compactors.add(compaction.compactor)
    const entry = compactionEntry(
      repository,
      `compaction-${this.#compactors.size}`,
      compaction,
      this.#lastSuccess?.before ?? null,
    )
    this.entries.push({ ...entry, before: settled, after: settled })
  }

  #place(segment: BranchSegment | null): void {
    const deliveries = [...(segment?.deliveries ?? [])]
    let state = segment?.settled ?? null
    for (const { entry, from } of this.#waiting) {
      const delivered = deliveries.findIndex((delivery) => delivery.from === from)
      entry.before = state
      state = deliveries.splice(0, delivered + 1).at(-1)?.commit ?? state
      entry.after = state
      this.entries.push(entry)
    }
    this.#waiting = []
  }

  async #flagEdits({ node, before, after }: MessageEntry): Promise<void> {
    if (before && after) Object.assign(node, await this.#changes?.between(before, after))
  }

  async #attempt<T>(node: string | undefined, read: () => Promise<T>): Promise<T | null> {
    const { repository, ref } = this.#agent
    try {
      return await read()
    } catch (error) {
      if (node && error instanceof MissingObject && ref.layout.git !== GITDIR) this.unbundled++
      else this.problems.push({ file: repository?.path ?? ref.path, line: null, message: messageOf(error), node })
      return null
    }
  }
}
