// Continues the conversation in a fork's folder, by the route that the source's codec provides.
import { join } from 'node:path'
import { Refusal } from '../../shared/errors.ts'
import type { HistoryNode, Resume } from '../../shared/model.ts'
import type { ForkContext, ForkPoint } from '../codecs/forking.ts'
import { codecOf } from '../codecs/index.ts'
import type { HistoryTree } from '../history/tree.ts'
import { withJsonRpc } from '../io/json-rpc.ts'
import type { ListedHistory } from '../library/listed-history.ts'
import { makeFolder, writeAtomically } from '../vault/disk.ts'

export interface Conversation {
  /** The nodes before the cut, from the root down. */
  kept: HistoryNode[]
  whyNot: string | null
  /** The agent's own program that `fork` runs. */
  runs: string | null
  /** `files` is Backtrail's own folder for this fork. Throws a `Refusal` if the agent cannot fork after all. */
  fork(folder: string, files: string, env: NodeJS.ProcessEnv): Promise<Resume>
}

/** The conversation up to just before `node` if it is a prompt, and otherwise up to just after it. */
export function conversationAt({ ref, summarized }: ListedHistory, tree: HistoryTree, node: HistoryNode): Conversation {
  const { forker, name } = codecOf(ref)
  const prompt = node.kind === 'prompt' ? node : undefined
  const kept = tree.branchTo(node.id).slice(0, prompt && -1)
  const last = kept.at(-1)
  const hasBegun = kept.some(({ kind }) => kind !== 'event')
  const point: ForkPoint | undefined = last && hasBegun ? { tree, kept, last, prompt } : undefined
  const whyNot = !forker
    ? `${name} cannot continue a conversation in another folder.`
    : summarized?.summary.parent
      ? 'A subagent’s conversation cannot be continued by itself.'
      : ((point && forker.whyNot?.(ref, point)) ?? null)
  const server = whyNot === null && point && forker?.server ? [forker.program, ...forker.server.args] : null

  async function fork(folder: string, files: string, env: NodeJS.ProcessEnv): Promise<Resume> {
    if (!forker || whyNot !== null) throw new Refusal(whyNot ?? '')
    if (!point) return { cwd: folder, argv: [forker.program] }
    makeFolder(files)
    const context: ForkContext = {
      folder,
      save(file, records) {
        const lines = Array.from(records, (record) => Buffer.from(`${JSON.stringify(record)}\n`))
        writeAtomically(join(files, file), Buffer.concat(lines))
        return join(files, file)
      },
      // The server does not start in the new folder, whose files, such as an agent's settings, can come from a store.
      connect: (use) => withJsonRpc(server ?? [], { cwd: files, env, framing: forker.server?.framing ?? 'lines' }, use),
    }
    return { ...(await forker.fork(ref, point, context)), cwd: folder }
  }

  return { kept, whyNot, runs: server?.join(' ') ?? null, fork }
}
