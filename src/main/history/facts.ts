// A fact is what a codec reports about one record, in a form common to all sources. The builder makes
// the graph from facts.
import type { Block, Field, ImageBlock, TextEdit, ToolBlock, Usage } from '../../shared/model.ts'

/** The name of the field in which a codec gives the branch that the tool recorded. */
export const GIT_BRANCH_FIELD = 'Git branch'

export interface Call {
  type: 'call'
  /** The call's block, without its result. */
  block: ToolBlock
  label: string
  /** The files that the call changes if it succeeds: absolute, or relative to the project. */
  paths?: string[]
  /** The prompt that the call gives a subagent. */
  task?: string
}

export interface Result {
  type: 'result'
  /** The id of the call that this result answers. */
  id: string
  output: string
  /** Reads the full output, if it is kept in a separate file. Returns null if that file is gone. */
  whole?: () => string | null
  isError: boolean
  declined?: boolean
  /** The user stopped the call while it ran. */
  isCut?: boolean
  /** If the way to parse the code depends on the tool, this gives the code for each possible tool name. */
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

/** What a call did, if that is recorded separately from its result, whether before it or long after. */
export interface Action {
  type: 'action'
  /** The id of the action's call. If there is no such call, the action is shown by itself. */
  id: string
  /** The action's block, including its outcome. */
  block: ToolBlock
  /**
   * True for something that a script ran, which is shown after the script. False for a fuller
   * record of the call itself.
   */
  isNested: boolean
  label: string
  /** The files that the action changed. */
  paths?: string[]
  children?: string[]
}

export type Part = Exclude<Block, ToolBlock> | Call | Result | Action

/** `stop.ts` has the sentence for each cause. */
export type Cause =
  /** The records just stop, as they would for a run that is still in progress. */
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

/** What distinguishes a record from others of its kind. Nodes keep this object, so share one between records. */
export interface Traits {
  /** The record expects a reply or more records. By default this is true for prompts and results only. */
  asks?: boolean
  /** The record is often written outside the conversation's chain, so it never forms a branch of its own. */
  aside?: boolean
  /** The record does not make its branch the active one by coming last. */
  passive?: boolean
  /**
   * The record belongs to a subagent whose records are in this history. Its prompt follows the call with that `task`.
   */
  inline?: boolean
  /** The record's parent may be in another history, so a missing parent is not damage. */
  looseParent?: boolean
  /** A copy of a prompt or an event, which is shown only where the original is not recorded. */
  echo?: boolean
  /** A reply that the agent made up without calling a model. */
  synthetic?: boolean
  /** A fork's copy of a record of its source. It is shown, but its calls and tokens count only in the source. */
  inherited?: boolean
  /**
   * The record ends the run successfully: a reply whose calls return a subagent's result, or a
   * record of the turn's end.
   */
  final?: boolean
  /** The user undid the record, so it is abandoned although nothing has replaced it. */
  undone?: boolean
  /** If a compaction comes next, this record becomes part of the compaction's node. */
  prelude?: boolean
  /** A prompt that was sent during a turn, and so does not start a new one. */
  midTurn?: boolean
  /** A prompt that another agent sent, not the user. */
  fromAgent?: boolean
  /** A badge to show on the record's node. It is only for display: nothing may depend on its text or presence. */
  mark?: string
}

interface Common {
  /** The id of the node that the record starts, if any. It can be empty, with a null `key`, if it never starts one. */
  id: string
  /**
   * The id by which other records refer to this one, which is also an alias of its node. `id` by default; null if none.
   */
  key?: string | null
  aliases?: string[]
  /** The parent record, by its key or its index among the facts. Null for a root; by default the previous record. */
  parent?: string | number | null
  time: number | null
  /** The label may have any length, and may hold injected markup: the builder removes that. A step with tool calls is labelled by those instead. */
  label: string
  parts: Part[]
  /** Called only when a body is built. */
  fields?: () => Field[]
  traits?: Traits
  ending?: Ending
  /** A reply's model. On any other record, the model of the replies that follow and name none. */
  model?: string
  /**
   * The record's tokens, which add to its node's. Of several replies of one call, only the one with
   * the most output counts.
   */
  usage?: Usage
  /** What is wrong with the record. */
  damage?: string
}

/** One model call, or one of the records that it was written as. */
export interface Reply extends Common {
  kind: 'reply'
  /** Shared by the records of one call. */
  callId?: string
  /** A request id, which distinguishes calls if a gateway gives them all the same `callId`. */
  request?: string
  stopReason?: string
  /** When the call began, where that is recorded. `time` is when it ended. */
  startedAt?: number
  /** Files that changed during the step, where the source compares whole trees. */
  paths?: string[]
  /** Set if the context size differs from the sum of the input tokens in `usage`. */
  contextTokens?: number
}

/** Tokens that are recorded apart from their call, and belong to the last step before them. */
export interface Spending extends Common {
  kind: 'usage'
  usage: Usage
  /** True if the tokens are the sum of all steps since the prompt. */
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

/** A fact without what its record's envelope gives. */
export type FactFields = Omit<Other, 'id' | 'time'> | Omit<Reply, 'id' | 'time'>
