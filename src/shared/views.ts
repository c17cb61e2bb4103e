// Pages of an open history, cut to what one view needs.
import type { Diagnostic } from './diagnostics.ts'
import type { FileDiff } from './diff.ts'
import type { HistoryGraph, HistoryNode, NodeBody, Origin, Outcome, ReplayResult } from './model.ts'
import type { Spend } from './usage.ts'

/** `before` and `after` a node ran. */
export type Side = 'before' | 'after'

/** It stands above that row. */
export interface Heading {
  row: number
  text: string
}

export interface HistoryInfo extends Omit<HistoryGraph, 'nodes' | 'resume'> {
  key: string
  /** Grows whenever anything in the history changes. */
  revision: number
  rows: number
  headings: Heading[]
  /** Below 1 while a large history is still being read. */
  loaded: number
  /** The command that continues it, quoted for a shell. */
  resume: string | null
  /** All of them; `problems` holds the first few hundred. */
  problemCount: number
  diagnosticCount: number
  /** Also commands that exited non-zero, which `toolErrors` counts only where the source flags them. */
  failedCalls: number
  /** Null where the source keeps no files. `side` is the one that the source itself records. */
  files: { caveat: string; side: Side } | null
  canReplay: boolean
  /** What happened to its files while it was open. */
  storeChange: 'rewritten' | 'deleted' | null
}

export type ShownNode = Omit<HistoryNode, 'aliases'>

/** How one row of the graph's gutter is drawn. */
export interface Gutter {
  lane: number
  /** The lane that its parent's line arrives in; -1 for a root. */
  from: number
  /** A bit for each lane whose line passes by. */
  through: number
  continues: boolean
}

export interface Row {
  node: ShownNode
  gutter: Gutter
  /** Once `historyCost` has answered. */
  spend?: Spend
  /** The next node that holds the same snapshot; after the last, the first. */
  twin?: string
}

/** A branch is named by its last node, and a place on it by its distance from the root. */
export interface Cursor {
  node: ShownNode
  row: number
  leaf: string
  position: number
  length: number
  /** Its place on the branch's time axis, and that of the next node. */
  x: number
  nextX: number
}

/** A stretch of a branch, ends included. */
export interface Range {
  leaf: string
  from: number
  to: number
}

export const LANDMARKS = ['prompt', 'edit', 'failure'] as const
export type Landmark = (typeof LANDMARKS)[number]

export type Destination =
  /** A node id, an alias or a revspec. */
  | { moment: string }
  | { row: number }
  | { position: number }
  | { x: number }
  | { landmark: Landmark; from: number; direction: 1 | -1 }

export const LANES = ['prompts', 'model', 'tools', 'agents'] as const
export type Lane = (typeof LANES)[number]

/** Neighbours less than a pixel apart are merged into one. */
export interface Bar {
  from: number
  to: number
  /** Of its node; of merged bars, the one that went worst. */
  position: number
  outcome: Outcome | 'running'
  retried: boolean
  label: string
}

export interface Fold {
  from: number
  to: number
  idleMs: number
  /** A step was waiting for the user. */
  isWait?: true
}

export interface TimelinePage {
  /** The axis is in milliseconds with idle gaps folded, or one second a node where nothing is timed. */
  length: number
  timed: boolean
  lanes: { lane: Lane; name: string; bars: Bar[] }[]
  folds: Fold[]
  ticks: { x: number; time: number | null; position: number }[]
  context: { x: number; tokens: number }[]
  peakContext: number
  matches: number[]
}

export interface NodeContent {
  node: ShownNode
  body: NodeBody
  /** Some long text was cut; ask again for the whole. */
  clipped: boolean
  /** Once `historyCost` has answered. */
  spend?: Spend
  /** Other nodes that hold the same snapshot: some of them, and how many there are. */
  twins?: { nodes: ShownNode[]; count: number }
}

export interface ConversationItem extends NodeContent {
  position: number
}

export interface Outline {
  prompts: { position: number; label: string; time: number | null }[]
  /** Of the prompts and the answers. */
  briefPositions: number[]
}

export interface NodeDiagnostics {
  row: number
  node: ShownNode
  diagnostics: Diagnostic[]
}

export interface DiagnosticsPage {
  total: number
  start: number
  items: NodeDiagnostics[]
}

export type Change = 'added' | 'modified' | 'deleted'

/** A file is shown as it was seen at another step, and something may have changed it in between. */
export interface FileDoubt {
  seen: 'last' | 'next'
  /** The record that saw it, which may be a child history's. */
  node: string
  reason: string
  /** There is a sign that it did change. */
  isLikely: boolean
}

export interface FileEntry {
  path: string
  /** Null where its content is not known. */
  origin: Origin | null
  doubt?: FileDoubt
  harness: boolean
  exists: boolean
  change: Change | null
}

export type FileContent =
  | { type: 'text'; text: string }
  | { type: 'image'; mediaType: string; data: string }
  | { type: 'binary' | 'too-large'; bytes: number }
  | { type: 'unavailable'; reason: string }

export interface FileView {
  path: string
  origin: Origin | null
  doubt?: FileDoubt
  sha256: string | null
  /** Why these may not be its very bytes. */
  notes: string[]
  content: FileContent
  /** What the node did to it; null if nothing. */
  diff: FileDiff | null
}

/** One state of a file on the way to the cursor. */
export interface Revision {
  node: ShownNode
  prompt: ShownNode | null
  /** False where the node only found the file so: it was there already, or changed out of the record's sight. */
  authored: boolean
}

export interface Blame {
  revisions: Revision[]
  /** For each line, an index into `revisions`. */
  lines: number[]
}

/** One end of a comparison. */
export type Version = { node: string; side: Side } | 'disk'

export interface Comparison {
  files: FileEntry[]
  notes: string[]
}

export type ReplayMarks = Record<string, ReplayResult>
