// What a codec reports of each record. The builder makes all the rest from these.
import type { Block, Field, ImageBlock, TextEdit, ToolBlock, Usage } from '../../shared/model.ts'

export interface Call {
  type: 'call'
  /** Without a result. */
  block: ToolBlock
  label: string
  /** The files that it changes if it succeeds: absolute, or relative to the project. */
  paths?: string[]
  /** The prompt that it gives a subagent. */
  task?: string
}

export interface Result {
  type: 'result'
  /** The id of its call. */
  id: string
  output: string
  /** Reads the whole of an output that is kept in a file of its own. Null where that is gone. */
  whole?: () => string | null
  isError: boolean
  declined?: boolean
  /** The user stopped the call while it ran. */
  isCut?: boolean
  /** By the name of the tool, where only that tells how to read the output. */
  exitCode?: number | Readonly<Record<string, number | undefined>>
  stderr?: string
  /** When the call ran, where that is recorded. By default it runs from its own record's time to this one's. */
  span?: { start: number | null; end: number | null }
  images?: ImageBlock[]
  /** The ids of the histories that the call spawned. */
  children?: string[]
  /** What a write replaced, in place of the edits that its input states. Null where that is not recorded. */
  overwrote?: () => Omit<TextEdit, 'path'>[] | null
  /** Files that the call changed though its input does not name them. */
  paths?: string[]
}

/** What a call did, where that is recorded apart from its result, before it or long after. */
export interface Action {
  type: 'action'
  /** The id of its call. Without such a call, it is shown by itself. */
  id: string
  /** With its outcome. */
  block: ToolBlock
  /** One of the things that a script did, shown after the script. Otherwise it is a fuller record of the call itself. */
  isNested: boolean
  label: string
  /** The files that it did change. */
  paths?: string[]
  children?: string[]
}

export type Part = Exclude<Block, ToolBlock> | Call | Result | Action

/** `stop.ts` words each. */
export type Cause =
  /** The record stops, as that of a run still going would. */
  | 'silence'
  /** The run is over, and the source does not say why. */
  | 'unexplained'
  | 'user'
  | 'declined'
  | 'cancel'
  | 'stopped'
  | 'cut-off'
  | 'turn-limit'
  | 'budget'
  | 'hook'
  | 'output-limit'
  | 'refusal'
  /** A call waits for someone to allow it. */
  | 'approval'
  /** The model call failed. */
  | 'error'
  /** The run failed, for whatever reason. */
  | 'failure'

/** Why a run or a reply ended. */
export interface Ending {
  cause: Cause
  /** Names the kind of error, such as "HTTP 429". */
  code?: string
  message?: string
}

/** What sets a record apart from others of its kind. Nodes keep the object, so share one between records. */
export interface Traits {
  /** More is to follow it. By default a prompt and results ask, and nothing else does. */
  asks?: boolean
  /** It is written beside the conversation as often as in it, so it is never a branch of its own. */
  aside?: boolean
  /** Coming last does not make its branch the active one. */
  passive?: boolean
  /** It belongs to a subagent whose records lie in this history. Such a prompt follows the call with that `task`. */
  inline?: boolean
  /** Its parent may be in another history. */
  looseParent?: boolean
  /** A copy of a prompt, which is shown only where the prompt itself is not recorded. */
  echo?: boolean
  /** A reply that the tool made up without calling a model. */
  synthetic?: boolean
  /** A fork's copy of a record of its source. It is shown, but its calls and tokens count only there. */
  inherited?: boolean
  /** It ends the run well: a reply whose calls hand in a subagent's result, or a record of the turn's end. */
  final?: boolean
  /** The user took it back, so it is abandoned though nothing has taken its place. */
  undone?: boolean
  /** A compaction that comes next takes it in. */
  prelude?: boolean
  /** A badge for its node. */
  mark?: string
}

interface Common {
  /** The id of its node, if it starts one. It can be empty, with a null `key`, for one that surely does not. */
  id: string
  /** What other records call it, and so an alias of its node. `id` by default; null where they cannot name it. */
  key?: string | null
  aliases?: string[]
  /** The record that it follows, by its key or its place among the facts. Null for a root; by default the last. */
  parent?: string | number | null
  time: number | null
  /** Any length. A step with calls is named by those instead. */
  label: string
  parts: Part[]
  /** Called only for a body. */
  fields?: () => Field[]
  traits?: Traits
  ending?: Ending
  /** A reply's model. On any other record, the model of the replies that follow and name none. */
  model?: string
  /** What it spent, which adds to its node's. Of a call's several replies, only that with the most output counts. */
  usage?: Usage
  /** What is wrong with the record. */
  damage?: string
}

/** One model call, or one of the records that it was written as. */
export interface Reply extends Common {
  kind: 'reply'
  /** Shared by the records of one call. */
  callId?: string
  /** Tells calls apart where a gateway gives them all one id. */
  request?: string
  stopReason?: string
  /** When the call began, where that is recorded. `time` is when it ended. */
  startedAt?: number
  /** Files that changed during the step, where the source compares whole trees. */
  paths?: string[]
  /** Where that is not all the input in `usage`. */
  contextTokens?: number
}

/** Tokens that are recorded apart from their call, and belong to the last step before them. */
export interface Spending extends Common {
  kind: 'usage'
  usage: Usage
  /** They are the sum of all steps since the prompt. */
  wholeTurn?: boolean
}

export interface Other extends Common {
  kind:
    | 'prompt'
    /** Joins the step that made the calls. A record of any other kind can hold results too, and keeps its own node. */
    | 'results'
    /** A failed attempt at a model call; consecutive ones are one node. */
    | 'retry'
    | 'compaction'
    /** Joins the compaction before it. */
    | 'summary'
    /** A command that the user ran. */
    | 'command'
    /** Joins the command before it. */
    | 'output'
    | 'event'
    /** Joins whatever node it follows: injected context, a hook's output, bookkeeping. */
    | 'note'
}

export type Fact = Reply | Spending | Other
export type FactKind = Fact['kind']
