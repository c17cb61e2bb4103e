// How a source continues a conversation from an earlier node, in another folder. The agent always writes the new session
// itself, so Backtrail never writes to a store. docs/reference/fork.md lists each source's route.
import { Refusal } from '../../shared/errors.ts'
import type { HistoryNode, Resume } from '../../shared/model.ts'
import type { HistoryTree } from '../history/tree.ts'
import type { Framing, JsonRpc } from '../io/json-rpc.ts'
import { recordsFrom } from '../storage/growing-file.ts'
import type { Json } from '../storage/shape.ts'

/** Where a conversation is cut. It can be on an abandoned branch, but never in a subagent's history. */
export interface ForkPoint {
  tree: HistoryTree
  /** The nodes that the new conversation keeps, from the root down. Never empty. */
  kept: readonly HistoryNode[]
  /** The last of `kept`. */
  last: HistoryNode
  /** The prompt that follows `last`, if the cut is just before one. */
  prompt?: HistoryNode
}

export interface ForkContext {
  /** The new working folder, which already holds its files. */
  folder: string
  /** Writes the records as JSON Lines into Backtrail's own folder, and returns the file's path. */
  save(name: string, records: Iterable<Json>): string
  /** Starts the forker's `server`, and stops it once `use` has settled. */
  connect<T>(use: (server: JsonRpc) => Promise<T>): Promise<T>
}

export interface Forker<Ref> {
  /** The agent's command. By itself it starts a new conversation, which is what a fork at the first prompt needs. */
  program: string
  /** The option that passes a first prompt to an interactive session. Absent if the prompt is a plain argument. */
  promptOption?: string
  /** A prompt on the command line does not work when the agent continues a session, so the user must paste it. */
  takesNoPromptOnResume?: boolean
  /** The arguments that start `program` as a JSON-RPC server on standard input and output, if `fork` needs one. */
  server?: { args: string[]; framing: Framing }
  /** Why the conversation cannot be continued there, or null. It is called for the plan, so it writes and runs nothing. */
  whyNot?(ref: Ref, point: ForkPoint): string | null
  /**
   * Returns the command that continues the conversation when it is run in the new folder. After a `Refusal`, the user
   * still gets the files and a summary.
   */
  fork(ref: Ref, point: ForkPoint, context: ForkContext): Promise<Omit<Resume, 'cwd'>>
}

/** Returns a record's id and its parent's, or null for a record that is not part of the conversation. */
export type LinkOf = (record: Json) => { id: string; parent: string | undefined } | null

/**
 * For a JSON Lines file whose records name their parents: the records of the kept nodes, in file order. An agent resumes
 * at the last record of a file, so nothing follows the record at which the conversation is cut.
 */
export function* keptRecords(path: string, { kept, last, prompt }: ForkPoint, linkOf: LinkOf): Generator<Json> {
  const parents = new Map<string, string | undefined>()
  for (const record of recordsFrom(path)) {
    const link = linkOf(record)
    if (link && !parents.has(link.id)) parents.set(link.id, link.parent)
  }
  const ofLast = new Set([last.id, ...last.aliases])
  const beforePrompt = parents.get(prompt?.id ?? '') ?? ''
  const end = ofLast.has(beforePrompt) ? beforePrompt : [...parents.keys()].findLast((id) => ofLast.has(id))
  if (end === undefined) throw new Refusal('The history has changed on disk since it was read.')

  // An ancestor can be folded into a node of another branch, and the agent stops reading at a missing parent.
  const ancestors = new Set([end])
  for (const id of ancestors) ancestors.add(parents.get(id) ?? id)
  const wanted = new Set([...kept.flatMap(({ id, aliases }) => [id, ...aliases]), ...ancestors])
  for (const record of recordsFrom(path)) {
    const id = linkOf(record)?.id
    if (id !== undefined && wanted.has(id)) yield record
    if (id === end) return
  }
}
