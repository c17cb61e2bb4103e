// The one model that every codec yields and every view reads. Times are Unix milliseconds; null is "not recorded".

export const STATUSES = ['complete', 'failed', 'interrupted', 'running', 'empty', 'unknown'] as const
export type Status = (typeof STATUSES)[number]

export interface HistorySummary {
  source: string
  id: string
  project: string | null
  /** The id of the history that spawned this one. */
  parent: string | null
  title: string
  status: Status
  startedAt: number | null
  updatedAt: number | null
}

/** `step` is a model call with its tool calls, or one action of a run. */
export const NODE_KINDS = ['prompt', 'step', 'version', 'run', 'compaction', 'event'] as const
export type NodeKind = (typeof NODE_KINDS)[number]

export type Outcome = 'ok' | 'failed' | 'interrupted'

/** A short badge on a node: "head", a version's name, "rewound". A `heading` names the group of nodes that it starts. */
export interface Mark {
  kind: 'head' | 'name' | 'info' | 'warning' | 'heading'
  text: string
}

export interface TestCounts {
  passed: number
  failed: number
  skipped: number
}

/** What a test runner's summary says. */
export interface TestRun {
  runner: string
  passed: boolean
  /** Null if the output has the verdict but no counts. */
  counts: TestCounts | null
  /** Set where the counts are not of tests. */
  unit?: 'package'
}

export interface ToolSpan {
  name: string
  start: number | null
  end: number | null
  failed: boolean
  /** The id of the history that this call spawned. */
  child?: string
  /** The call's time was spent waiting for the user. */
  waits?: true
  tests?: TestRun
}

/** The light part of a node, kept in memory for the whole history. */
export interface HistoryNode {
  id: string
  parent: string | null
  /** Native ids of the records folded into this node. */
  aliases: string[]
  /** The aliases that the commands print as nodes of their own, and that bookmarks can therefore name. */
  mergedIds?: string[]
  kind: NodeKind
  label: string
  /** `failed` also when one of its tool calls failed or a command exited non-zero. */
  outcome: Outcome
  time: number | null
  /** When the model call ended; tool calls have spans of their own. */
  endTime?: number | null
  tools?: ToolSpan[]
  /** Ids of the histories that this node spawned. */
  children?: string[]
  marks?: Mark[]
  /** A prompt that was sent during a turn. It belongs to that turn, and does not start a new one. */
  midTurn?: true
  /** A hash of the node's files. Nodes with the same hash have identical files. */
  snapshot?: string
  author?: string
  /** Failed attempts that were tried again. */
  retries?: number
  /** Tokens that the model read for this call, cached ones included. */
  contextTokens?: number
  model?: string
  /** The tokens that the node used. A history's `tokens` is the sum of these, unless a notice says otherwise. */
  usage?: Usage
  /** Identifies the model call. It is the same in every history that holds a copy of the call. */
  callId?: string
  /** The node was copied into a fork from the original history. Such a node has no `usage`. */
  inherited?: boolean
  /** The node changed files. */
  edits?: boolean
  /** The changed files that are known: relative to the project with `/` separators, or absolute when outside it. */
  paths?: string[]
  /** One of its commands names a git command that can make a commit. */
  mayCommit?: true
  /** `diagnosticsOf` returns at least one entry for the node's body. */
  hasDiagnostics?: boolean
  /** The node is on a branch that was rewound, undone or rolled back. */
  abandoned?: boolean
}

/** `input` excludes cached tokens. */
export interface Tokens {
  input: number
  output: number
  cacheRead: number
  cacheWrite: number
}

/** The tokens that one model call used, with everything else that affects its price. */
export interface Charge extends Tokens {
  /** Set when the model differs from the node's, as in a call to an advisor model. */
  model?: string
  /** The provider as the agent tool names it, such as "anthropic" or "openrouter". */
  provider?: string
  /** The part of `cacheWrite` that is kept for an hour. The rest is kept for five minutes. */
  cacheWriteHour?: number
  /** The call used fast mode or a priority tier. */
  fast?: boolean
  /** The region that the call was required to run in, such as "us". */
  region?: string
  webSearches?: number
  /** The cost in dollars as the agent tool recorded it. 0 counts as not recorded. */
  recordedCost?: number
  /** The charge is the sum of several calls that are not recorded separately. */
  summed?: boolean
}

export interface Usage extends Charge {
  /** Set when there were several calls. Each part is priced separately, and this object only sums their tokens. */
  parts?: Charge[]
}

/** Damage in a store. */
export interface Problem {
  file: string
  line: number | null
  message: string
  node?: string
}

/** Why a failed or interrupted history ended. */
export interface Stop {
  node: string | null
  /** One plain sentence, based on the history's records. */
  reason: string
  partialReply?: string
}

/** The command that resumes a history. Backtrail shows it, quoted for a shell, and never runs it. */
export interface Resume {
  cwd: string | null
  argv: string[]
  /** A command that must be run before `argv`. */
  first?: string[]
}

export interface HistoryGraph {
  /** In display order. A parent comes before its children, and ids are unique. */
  nodes: HistoryNode[]
  /** The end of the active branch. */
  head: string | null
  status: Status
  toolCalls: number
  toolErrors: number
  tokens: Tokens | null
  stop: Stop | null
  resume: Resume | null
  problems: Problem[]
  /** What a reader should know that is not damage: an unfinished last line, totals that are a lower bound. */
  notices: string[]
}

export interface ImageBlock {
  type: 'image'
  mediaType: string
  /** Base64. */
  data: string
  caption?: string
}

/** An edit as a tool call records it: fragments of text, with no line numbers. */
export interface TextEdit {
  path: string
  before: string
  after: string
}

export type CallKind = 'shell' | 'read' | 'edit' | 'todo' | 'question' | 'plan' | 'agent' | 'mcp' | 'other'

export interface Todo {
  text: string
  status: 'pending' | 'active' | 'done' | 'dropped'
}

export interface Question {
  text: string
  options: { label: string; description: string; isChosen: boolean }[]
  /** Null if the question is not answered yet, or if the answer cannot be parsed from the output. */
  answer: string | null
}

/** A call's input and output in parsed form, for the kinds of call that are hard to read as raw data. */
export interface CallDetails {
  /** What the call acts on, in one line. */
  subject?: string
  todos?: Todo[]
  questions?: Question[]
  /** Markdown: a plan, or an agent's task. */
  request?: string
  /** Markdown: an agent's report. */
  report?: string
  /** Extra instructions that the agent tool sent to the model along with the output. */
  reminders?: string[]
}

export interface ToolBlock {
  type: 'tool'
  kind?: CallKind
  /** Not set by codecs. It is added when the body is prepared for display. */
  details?: CallDetails
  id: string
  name: string
  input: unknown
  /** Set when the call is a shell command. */
  command?: string
  edits?: TextEdit[]
  /** Null when no result was recorded. */
  output: string | null
  /** Set only where the source keeps stderr apart from `output`. */
  stderr?: string
  exitCode?: number
  /** The source flags the result as an error. */
  isError: boolean
  /** The user refused permission for the call. This is not a failure, even if the source flags it as an error. */
  declined?: boolean
  images?: ImageBlock[]
  child?: string
  /** Collapses the block. Set for a script that succeeded, because the calls that it made have blocks of their own. */
  folded?: boolean
}

export interface NoteBlock {
  type: 'note'
  severity: 'error' | 'warning' | 'info'
  code?: string
  text: string
}

/** A stream of diagnostics, such as a stderr file. If the stream is huge, `text` holds only its end. */
export interface LogBlock {
  type: 'log'
  title: string
  text: string
  omittedBytes?: number
}

export type Block =
  /** Markdown. */
  | { type: 'text'; text: string }
  | { type: 'thinking'; text: string }
  /** Preformatted text under a heading; `folded` for what is rarely wanted, such as injected context. */
  | { type: 'plain'; title: string; text: string; folded?: boolean }
  | ImageBlock
  | ToolBlock
  | NoteBlock
  | LogBlock

export interface Field {
  name: string
  value: string
}

/** The heavy part of a node, read on demand. */
export interface NodeBody {
  blocks: Block[]
  fields: Field[]
}

export interface RawRecord {
  file: string
  line: number | null
  text: string
}

/** `committed` is git's version of a file that the history does not confirm. */
export type Origin = 'recorded' | 'derived' | 'committed'

/** A model request in readable form. */
export interface ModelRequest {
  model: string | null
  system: string
  messages: { role: string; text: string }[]
}

export type ReplayResult = 'match' | 'differs' | 'unavailable'

export interface Replay {
  result: ReplayResult
  /** Why the replay is unavailable, or where the two requests first differ. */
  reason?: string
  recorded: ModelRequest | null
  rebuilt: ModelRequest | null
}
