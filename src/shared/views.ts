// Pages of an open history, cut to what one view needs.
import type { Diagnostic } from './diagnostics.ts'
import type { DiffLine, FileDiff } from './diff.ts'
import type { HistoryGraph, HistoryNode, NodeBody, Origin, Outcome, ReplayResult, TestRun } from './model.ts'
import type { Spend } from './usage.ts'

/** Whether files are taken as they were before a node ran, or after. */
export type Side = 'before' | 'after'

/** A heading that is shown above the given row of the graph. */
export interface Heading {
  row: number
  text: string
}

export interface HistoryInfo extends Omit<HistoryGraph, 'nodes' | 'resume'> {
  key: string
  /** Increases whenever anything in the history changes. */
  revision: number
  rows: number
  headings: Heading[]
  /** The fraction that has been read. It is below 1 while a large history is still loading. */
  loaded: number
  /** The command that resumes the history, quoted for a shell. */
  resume: string | null
  /** The total number of problems. `problems` holds only the first few hundred. */
  problemCount: number
  diagnosticCount: number
  /** Includes commands that exited non-zero, which `toolErrors` counts only if the source flags them as errors. */
  failedCalls: number
  /** Null where the source keeps no files. `side` is the one that the source itself records. */
  files: { caveat: string; side: Side } | null
  canReplay: boolean
  /** False for the versions of a document, which have no prompts, turns, stderr or outcome. */
  hasConversation: boolean
  /** What happened to the history's own files on disk while it was open. */
  storeChange: 'rewritten' | 'deleted' | null
}

export type ShownNode = Omit<HistoryNode, 'aliases'>

/** How one row of the graph's gutter is drawn. */
export interface Gutter {
  lane: number
  /** The lane that the line from the node's parent arrives in, or -1 for a root. */
  from: number
  /** A bit mask of the lanes whose lines pass through this row. */
  through: number
  continues: boolean
}

export interface Row {
  node: ShownNode
  gutter: Gutter
  /** Set once the `historyCost` call has returned. */
  spend?: Spend
  /** The next node with the same snapshot. The last such node points back to the first. */
  nextSameSnapshot?: string
}

/** The selected node. `leaf` is the last node of its branch, and `position` is its distance from the root. */
export interface Cursor {
  node: ShownNode
  row: number
  leaf: string
  position: number
  length: number
  /** The coordinates of this node and of the next one on the branch's time axis. */
  x: number
  nextX: number
}

/** A range of positions on a branch, including both ends. */
export interface Range {
  leaf: string
  from: number
  to: number
}

/** The last test run that passed, the first that failed after it, and the steps after the one up to the other. */
export interface GreenToRed {
  green: string
  red: string
  range: Range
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

/** A bar on the timeline. Bars less than a pixel apart are merged into one. */
export interface Bar {
  from: number
  to: number
  /** The position of the bar's node. For merged bars, that is the node with the worst outcome. */
  position: number
  outcome: Outcome | 'running'
  retried: boolean
  /** Set for a test run. Of merged bars, a failed run counts. */
  tests?: TestRun
  label: string
}

export interface IdleGap {
  from: number
  to: number
  idleMs: number
  /** A step was waiting for the user. */
  isWait?: true
}

export interface TimelinePage {
  /**
   * The length of the time axis in milliseconds, with idle gaps collapsed. If the history records no times, each node
   * counts as one second.
   */
  length: number
  timed: boolean
  lanes: { lane: Lane; name: string; bars: Bar[] }[]
  folds: IdleGap[]
  ticks: { x: number; time: number | null; position: number }[]
  context: { x: number; tokens: number }[]
  peakContext: number
  matches: number[]
}

export interface NodeContent {
  node: ShownNode
  body: NodeBody
  /** Some long text was truncated. Call `content` with `whole` to get all of it. */
  clipped: boolean
  /** Set once the `historyCost` call has returned. */
  spend?: Spend
  /** Other nodes that hold the same snapshot: some of them, and how many there are. */
  sameSnapshot?: { nodes: ShownNode[]; count: number }
}

export interface ConversationItem extends NodeContent {
  position: number
}

export interface Outline {
  prompts: { position: number; label: string; time: number | null }[]
  /** The positions of the prompts and the answers, for the view that shows only those. */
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

/**
 * Marks content that was recorded at an earlier (`last`) or later (`next`) step, when something may have changed the
 * file in between.
 */
export interface FileDoubt {
  seen: 'last' | 'next'
  /** The node that recorded the content. It may belong to a child history. */
  node: string
  reason: string
  /** The history suggests that the file really did change. */
  isLikely: boolean
  /** A command that names the file, or a folder above it, ran in between. */
  isGuess?: boolean
}

export interface FileEntry {
  path: string
  /** Null if the file's content is not known. */
  origin: Origin | null
  doubt?: FileDoubt
  harness: boolean
  exists: boolean
  change: Change | null
  /** Git ignores the file now, or did during the history. Set only for the Files view, which folds such files. */
  isIgnored?: boolean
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
  /** Reasons why the content may not be the file's exact bytes. */
  notes: string[]
  content: FileContent
  /** How the node changed the file, or null if it did not. */
  diff: FileDiff | null
  /** The edits that the node's calls state, where the whole file is not known and so has no diff. */
  edits?: { label: string; lines: DiffLine[] | null }[]
}

/** One version of a file, at or before the cursor. */
export interface Revision {
  node: ShownNode
  prompt: ShownNode | null
  /**
   * False if the node only observed this content: the file already existed, or was changed by something that was not
   * recorded.
   */
  authored: boolean
}

export interface Blame {
  revisions: Revision[]
  /** For each line, an index into `revisions`. */
  lines: number[]
}

/** One end of a comparison. */
export type ComparisonEnd = { node: string; side: Side } | 'disk'

export interface Comparison {
  files: FileEntry[]
  notes: string[]
}

export type ReplayMarks = Record<string, ReplayResult>
