// Compares two copies of a history node by node, for a tool that updates its records in place. A status or a time may
// change, and a text may grow. A text that is gone means that the earlier copy is the only one that has it.
import type { Block, HistoryNode } from '../../shared/model.ts'
import { codecOf } from '../codecs/index.ts'
import type { OpenHistory } from '../history/history.ts'
import { pacer } from '../io/pacing.ts'
import { type CopyPlace, refsIn } from '../library/copies/copy-refs.ts'
import { parseJson } from '../storage/json.ts'

/** A string of a step's record that is this long is content, such as a file's earlier text, even if it is not shown. */
const LEAST_CONTENT_LENGTH = 200

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value]
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : []
}

function textsOfBlock(block: Block): string[] {
  if (block.type === 'note') return []
  if (block.type === 'image') return [block.data]
  if (block.type !== 'tool') return [block.text]
  return stringsIn([block.input, block.output, block.stderr, block.images?.map(({ data }) => data)])
}

const recordsOf = async (history: OpenHistory, { id }: HistoryNode): Promise<string[]> =>
  (await history.raw(id)).map(({ text }) => text)

async function textsOf(history: OpenHistory, node: HistoryNode): Promise<string[]> {
  const records = node.kind === 'step' ? await recordsOf(history, node) : []
  const stored = records.flatMap((record) => stringsIn(parseJson(record).value))
  const shown = (await history.body(node.id)).blocks.flatMap(textsOfBlock)
  return [...shown, ...stored.filter(({ length }) => length >= LEAST_CONTENT_LENGTH)]
}

async function hasNodesOf(earlier: OpenHistory, now: OpenHistory): Promise<boolean> {
  const { nodes } = earlier.graph
  const byName = new Map(now.graph.nodes.flatMap((node) => [...(node.aliases ?? []), node.id].map((id) => [id, node])))
  const pace = pacer()
  for (const node of nodes) {
    const successor = byName.get(node.id)
    // In a running history, the last node can be a placeholder for the nodes that follow.
    const isLast = node === nodes.at(-1)
    if (!successor && !isLast) return false
    // Some sources use sequence numbers as ids, so a different record can have the same id.
    if (node.kind === 'version' && successor?.label !== node.label) return false
    const records = await recordsOf(earlier, node)
    const isSame = successor && records.length > 0 && String(records) === String(await recordsOf(now, successor))
    if (!isSame) {
      const later = new Set([successor ?? [], isLast ? now.graph.nodes.slice(nodes.length - 1) : []].flat())
      const texts: string[] = []
      for (const each of later) texts.push(...(await textsOf(now, each)))
      const isThere = (text: string): boolean => text.trim() === '' || texts.some((each) => each.includes(text.trim()))
      if (!(await textsOf(earlier, node)).every(isThere)) return false
    }
    await pace()
  }
  return true
}

export async function hasEveryNode(earlier: CopyPlace, now: CopyPlace): Promise<boolean> {
  const successors = new Map((await refsIn(now)).map((ref) => [ref.id, ref]))
  for (const ref of await refsIn(earlier)) {
    const successor = successors.get(ref.id)
    if (!successor) return false
    if (!(await hasNodesOf(await codecOf(ref).open(ref), await codecOf(ref).open(successor)))) return false
  }
  return true
}
