// The content of an export, independent of its format. All of it has been masked, and the formats have no access to
// anything else.

import type { BlindSpot } from '../../shared/blind-spots.ts'
import { type ChangeCounts, type ChangedFile, countsOf, type Scope } from '../../shared/changes.ts'
import { type Diagnostic, diagnosticsOf } from '../../shared/diagnostics.ts'
import { messageOf, Refusal } from '../../shared/errors.ts'
import type { Finding } from '../../shared/findings.ts'
import type { HistoryGraph, HistoryNode, HistorySummary, NodeBody } from '../../shared/model.ts'
import type { Gutter, Range } from '../../shared/views.ts'
import type { FileHistory } from '../files/file-history.ts'
import type { FilePair } from '../files/pairs.ts'
import { layOut } from '../history/gutter.ts'
import { forPrinting, withKinds } from '../history/readable-body.ts'
import { resumeCommand } from '../history/resume.ts'
import { stopTail } from '../history/stop-tail.ts'
import type { HistoryTree } from '../history/tree.ts'
import type { Host } from '../io/host.ts'
import { pacer } from '../io/pacing.ts'
import { throttle } from '../io/throttle.ts'
import { changeSetOf, listOf } from '../review/changes/change-set.ts'
import { isHarness } from '../review/files/pair-notes.ts'
import { SharingRule } from '../review/sharing/rule.ts'
import { type FileChange, type NetFile, netFile, otherChanges } from './changes.ts'
import type { Masker } from './masking.ts'

export interface ProgressOptions {
  signal?: AbortSignal
  onProgress?(fraction: number): void
}

export interface Overview extends HistorySummary, Omit<HistoryGraph, 'nodes' | 'resume'> {
  resume: string | null
  /** The last node of the one branch that is exported, or null for the whole history. */
  branch: string | null
  /** The first node, where only a range of that branch is exported. */
  from?: string
}

export interface ReportRow {
  /** The row's position in the export, starting at 1. */
  number: number
  node: HistoryNode
  gutter: Gutter
}

export interface ReportNode extends ReportRow {
  body: NodeBody
  changes: FileChange[]
  /** The parent's number, where that is not the node just before. */
  follows: number | null
}

export interface DiagnosticRow extends ReportRow {
  diagnostics: Diagnostic[]
}

export interface NetChange {
  counts: ChangeCounts
  blindSpots: BlindSpot[]
  /** Yields one file at a time, since diffs can be large. The agent's files come before other authors'. */
  files(): AsyncGenerator<NetFile>
  /** Why the changes could not be computed. */
  failure?: string
}

/** A history that was started by an exported node, or by another such history. */
export interface Child {
  /** The child's position in the export, starting at 1. */
  number: number
  id: string
  title: string
  /** Returns the child's report, or the reason why it cannot be read. */
  open(): Promise<Report | string>
}

/** These sentences quote the labels of calls, which may be cut in the middle of a secret. */
function withMaskedLabels(file: ChangedFile, masker: Masker): ChangedFile {
  const { notes, missing, doubt } = file
  return {
    ...file,
    notes: notes.map((note) => masker.label(note)),
    missing: missing && masker.label(missing),
    doubt: doubt && masker.label(doubt),
  }
}

export class Report {
  /** All descendants, depth first. The list is empty in a child's own report. */
  children: Child[] = []
  /** The findings at the exported nodes. A child's are among its parent's. */
  findings: Finding[] = []
  readonly overview: Overview
  readonly #tree: HistoryTree
  readonly #files: FileHistory
  readonly #sharingRule: () => Promise<SharingRule>
  readonly #range: Range | null
  readonly #masker: Masker
  readonly #progress: ProgressOptions
  readonly #nodes: readonly HistoryNode[]
  readonly #numbers: Map<string, number>
  readonly #gutter: (index: number) => Gutter
  readonly #pace = pacer()

  constructor(
    summary: HistorySummary,
    files: FileHistory,
    range: Range | null,
    masker: Masker,
    progress: ProgressOptions,
    host: Host,
  ) {
    const { tree } = files
    this.#files = files
    this.#sharingRule = throttle(Infinity, () => SharingRule.of(files, host))
    this.#tree = tree
    this.#masker = masker
    this.#progress = progress
    this.#range = range
    const rows = range && tree.pathTo(tree.rowOf(range.leaf)).subarray(range.from, range.to + 1)
    if (rows?.length === 0) throw new Refusal('The range contains no steps.')
    this.#nodes = rows ? Array.from(rows, (row) => tree.at(row)) : tree.nodes
    this.#numbers = new Map(this.#nodes.map(({ id }, index) => [id, index + 1]))
    this.#gutter = rows ? layOut(rows.map((_, index) => index - 1)) : tree.gutter
    this.overview = this.#overviewOf(summary, rows && (this.#nodes.at(-1)?.id ?? null))
  }

  /** The place of the first exported step on its branch, starting at 1. */
  get firstStep(): number {
    return (this.#range?.from ?? 0) + 1
  }

  get length(): number {
    return this.#nodes.length
  }

  get isMasking(): boolean {
    return this.#masker.isOn
  }

  /** The number of masked secrets. It is final only after the rest of the report has been read. */
  get masked(): number {
    return this.#masker.count
  }

  setFindings(findings: readonly Finding[]): void {
    const exported = findings.filter(({ node }) => this.#numbers.has(node))
    this.findings = exported.map((finding) => ({
      ...this.#masker.data({ ...finding, text: '' }),
      text: this.#masker.label(finding.text),
    }))
  }

  numberOf(node: string | null | undefined): number | null {
    return this.#numbers.get(node ?? '') ?? null
  }

  /** The ids of the histories that the exported nodes started. */
  spawned(): Set<string> {
    return new Set(this.#nodes.flatMap(({ children = [] }) => children))
  }

  /** The stderr or failure that explains the stop. */
  async stopDiagnostic(): Promise<Diagnostic | null> {
    return this.overview.stop && this.#masker.data(await stopTail(this.#tree))
  }

  async netChange(): Promise<NetChange> {
    const scope: Scope = this.#range ? { of: 'range', range: this.#range } : { of: 'history' }
    const masker = this.#masker
    const pauseOrCancel = (): Promise<void> => this.#pauseOrCancel()
    const sharingRule = this.#sharingRule
    let pairs: FilePair[] = []
    let listed: ChangedFile[] = []
    let counts = countsOf([])
    let blindSpots: BlindSpot[] = []
    let failure: string | undefined
    try {
      const set = await changeSetOf(this.#files, scope)
      const own = set.pairs.filter((pair) => !isHarness(pair))
      const list = await listOf({ ...set, pairs: own })
      pairs = own
      listed = list.files.map((file) => withMaskedLabels(file, masker))
      blindSpots = list.blindSpots.map(({ label, ...spot }) => ({ ...masker.data(spot), label: masker.label(label) }))
      counts = list.counts
    } catch (error) {
      failure = masker.text(`The files cannot be read: ${messageOf(error)}`)
    }
    async function* files(): AsyncGenerator<NetFile> {
      for (const [index, file] of listed.entries()) {
        await pauseOrCancel()
        yield await netFile(pairs[index] as FilePair, file, masker, await sharingRule())
      }
    }
    return { counts, blindSpots, files, failure }
  }

  async *lines(wanted: (node: HistoryNode) => boolean = () => true): AsyncGenerator<ReportRow> {
    for (const [index, node] of this.#nodes.entries()) {
      if (!wanted(node)) continue
      await this.#pauseOrCancel()
      const { label, ...rest } = node
      const masked = { ...this.#masker.data(rest), label: this.#masker.label(label) }
      yield { number: index + 1, node: masked, gutter: this.#gutter(index) }
    }
  }

  /** Injected text is set apart after masking, which recognises some secrets by the tags around them. */
  async *readableEntries(): AsyncGenerator<ReportNode> {
    for await (const entry of this.entries()) yield { ...entry, body: forPrinting(entry.node, entry.body) }
  }

  async *entries(): AsyncGenerator<ReportNode> {
    for await (const line of this.lines()) {
      const node = this.#nodes[line.number - 1] as HistoryNode
      const { blocks, fields } = withKinds(await this.#tree.history.body(node.id))
      const notes: NodeBody['blocks'] = []
      const changes = await this.#sharingRule()
        .then((rule) => otherChanges(this.#files, node, { blocks, fields }, this.#masker, rule))
        .catch((error) => {
          notes.push({ type: 'note', severity: 'warning', text: `Its files cannot be read: ${messageOf(error)}` })
          return []
        })
      const parent = this.numberOf(node.parent)
      const body = this.#masker.body({ blocks: [...blocks, ...notes], fields })
      yield { ...line, body, changes, follows: parent === line.number - 1 ? null : parent }
      this.#progress.onProgress?.(line.number / this.length)
    }
  }

  async *diagnosticRows(): AsyncGenerator<DiagnosticRow> {
    for await (const line of this.lines(({ hasDiagnostics }) => Boolean(hasDiagnostics))) {
      const body = await this.#tree.history.body((this.#nodes[line.number - 1] as HistoryNode).id)
      yield { ...line, diagnostics: this.#masker.data(diagnosticsOf(body)) }
    }
  }

  #overviewOf(
    { source, id, project, parent, title, status, startedAt, updatedAt }: HistorySummary,
    branch: string | null,
  ): Overview {
    const { head, toolCalls, toolErrors, tokens, stop, resume, problems, notices } = this.#tree.history.graph
    const holds = (node: string | null | undefined): boolean => branch === null || !node || this.#numbers.has(node)
    const masker = this.#masker
    return {
      ...masker.data({ source, id, project, parent }),
      title: masker.label(title),
      ...masker.data({ status, startedAt, updatedAt, branch, head: holds(head) ? head : null }),
      from: this.#range?.from ? masker.data(this.#nodes[0]?.id) : undefined,
      toolCalls,
      toolErrors,
      tokens,
      stop:
        stop && status !== 'running' && holds(stop.node ?? head)
          ? { ...masker.data({ ...stop, reason: '' }), reason: masker.label(stop.reason) }
          : null,
      resume: holds(head) ? resumeCommand(masker.data(resume)) : null,
      problems: masker.data(problems.filter(({ node }) => holds(node))),
      notices: masker.data(notices),
    }
  }

  async #pauseOrCancel(): Promise<void> {
    await this.#pace()
    if (this.#progress.signal?.aborted) throw new Refusal('The export was cancelled.')
  }
}
