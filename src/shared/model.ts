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

export interface ToolSpan {
  name: string
  start: number | null
  end: number | null
  failed: boolean
  /** The id of the history that this call spawned. */
  child?: string
  /** Its time went on waiting for the user. */
  waits?: true
}

/** The light part of a node, kept in memory for the whole history. */
export interface HistoryNode {
  id: string
  parent: string | null
  /** Native ids of the records folded into this node. */
  aliases: string[]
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
  /** The hash of the files that it holds. Nodes with the same one hold the same bytes. */
  snapshot?: string
  author?: string
  /** Failed attempts that were tried again. */
  retries?: number
  /** Tokens that the model read for this call, cached ones included. */
  contextTokens?: number
  model?: string
  /** What it spent. A history's `tokens` is the sum of these, unless a notice says otherwise. */
  usage?: Usage
  /** Names the model call, and is the same in every history that holds a copy of it. */
  callId?: string
  /** A fork's copy of a node of its source. It has no `usage`. */
  inherited?: boolean
  /** It changed files. */
  edits?: boolean
  /** Those of them that are known: relative to the project with `/` separators, or absolute when outside it. */
  paths?: string[]
  /** `diagnosticsOf` its body is not empty. */
  hasDiagnostics?: boolean
  /** It lies on a branch that was rewound, undone or rolled back. */
  abandoned?: boolean
}

/** `input` excludes cached tokens. */
export interface Tokens {
  input: number
  output: number
  cacheRead: number
  cacheWrite: number
}

/** What one model call spent, with all that sets its price. */
export interface Charge extends Tokens {
  /** Where it is not the node's own, as an advisor's is not. */
  model?: string
  /** As the tool names it: "anthropic", "openrouter". */
  provider?: string
  /** The part of `cacheWrite` that is kept for an hour. The rest is kept for five minutes. */
  cacheWriteHour?: number
  /** Fast mode, or a priority tier. */
  fast?: boolean
  /** Where the call had to run: "us". */
  region?: string
  webSearches?: number
  /** Dollars, by the tool's own record. 0 counts as not recorded. */
  recordedCost?: number
  /** It is the sum of several calls that are not recorded apart. */
  summed?: boolean
}

export interface Usage extends Charge {
  /** Set where there were several calls. Each is priced alone, and the usage itself only sums their counts. */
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
  /** One plain sentence, drawn from the evidence. */
  reason: string
  partialReply?: string
}

/** How to continue a history. It is quoted for a shell when shown, and never run. */
export interface Resume {
  cwd: string | null
  argv: string[]
  /** What must be run before it. */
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

/** A change as a tool call states it: fragments, with no line numbers. */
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
  /** Null while there is none, or where it cannot be told from the output. */
  answer: string | null
}

/** What a call's input and output say, for the kinds that are not best read as they are recorded. */
export interface CallDetails {
  /** What it acts on, in one line. */
  subject?: string
  todos?: Todo[]
  questions?: Question[]
  /** Markdown: a plan, or an agent's task. */
  request?: string
  /** Markdown: an agent's report. */
  report?: string
  /** What the tool told the model along with the output. */
  reminders?: string[]
}

export interface ToolBlock {
  type: 'tool'
  kind?: CallKind
  /** Only in a body that was made ready for reading. */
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
  /** The user would not let it run. That is no failure, even where the source flags it. */
  declined?: boolean
  images?: ImageBlock[]
  child?: string
  /** A script that went well. What it ran follows in blocks of its own, so it is rarely wanted. */
  folded?: boolean
}

export interface NoteBlock {
  type: 'note'
  severity: 'error' | 'warning' | 'info'
  code?: string
  text: string
}

/** A stream of diagnostics, such as a stderr file. Of a huge one, `text` is the tail. */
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

export type Origin = 'recorded' | 'derived'

/** A model request in readable form. */
export interface ModelRequest {
  model: string | null
  system: string
  messages: { role: string; text: string }[]
}

export type ReplayResult = 'match' | 'differs' | 'unavailable'

export interface Replay {
  result: ReplayResult
  /** Why it is unavailable, or where it first differs. */
  reason?: string
  recorded: ModelRequest | null
  rebuilt: ModelRequest | null
}
