// Builds a node's body from its facts, which are read from the store again.
import type { Block, Field, NodeBody, ToolBlock } from '../../../shared/model.ts'
import { fieldsOf } from '../../storage/shape.ts'
import { withActions, withResult } from '../calls.ts'
import type { Fact } from '../facts.ts'
import { type BuilderEntry, isAction, isResult } from './entry.ts'
import { childrenOf, fullestReplyIn, type Group, lastReplyIn } from './group.ts'

/** A node's own entries, and those of other nodes that hold results of its calls. */
export function entriesBehind({ entries, pairs }: Group): BuilderEntry[] {
  const behind = new Set(entries)
  for (const { resultEntry } of pairs) if (resultEntry) behind.add(resultEntry)
  return [...behind]
}

function replyFields(group: Group): Field[] {
  const reply = lastReplyIn(group)
  const usage = fullestReplyIn(group)?.usage
  return fieldsOf({
    Model: reply?.model,
    'Stop reason': reply?.stopReason,
    'Input tokens': usage?.input,
    'Output tokens': usage?.output,
    'Cache read': usage?.cacheRead,
    'Cache write': usage?.cacheWrite,
  })
}

/** `facts` must hold the fact of each entry that `entriesBehind` returns. */
export function bodyOf(
  group: Group,
  facts: ReadonlyMap<BuilderEntry, Fact>,
  spawned: ReadonlyMap<string, string>,
): NodeBody {
  const pairs = new Map(group.pairs.map((pair) => [pair.call, pair]))
  const blocks: Block[] = []
  const fields = replyFields(group)

  /** Joins a call with its result. Returns nothing for a call that repeats one in an earlier record of the step. */
  function answered(block: ToolBlock, entry: BuilderEntry, place: number): ToolBlock[] {
    const call = entry.calls?.[place]
    const pair = call && pairs.get(call)
    if (!pair) return []
    const { result, resultEntry } = pair
    const results = (resultEntry && facts.get(resultEntry)?.parts.filter(isResult)) ?? []
    const whole = result && results[resultEntry?.results?.indexOf(result) ?? -1]
    const child = childrenOf(pair, spawned)?.[0]
    const actions = pair.actions?.flatMap((each) => facts.get(each)?.parts.filter(isAction) ?? []) ?? []
    return withActions({ ...(whole ? withResult(block, whole) : block), ...(child && { child }) }, actions)
  }

  const isShown = (text: string): boolean => blocks.some((block) => block.type === 'note' && block.text === text)
  for (const entry of group.entries) {
    const fact = facts.get(entry)
    if (!fact || (entry.traits.echo && entry !== group.lead)) continue
    if (entry === group.lead || entry.kind === 'usage') fields.push(...(fact.fields?.() ?? []))
    let calls = 0
    let results = 0
    for (const part of fact.parts) {
      if (part.type === 'call') {
        blocks.push(...answered(part.block, entry, calls++))
      } else if (part.type === 'action') {
        if (!entry.action?.isPaired) blocks.push(part.block)
      } else if (part.type === 'result') {
        if (!entry.results?.[results++]?.isPaired) blocks.push(withResult(undefined, part))
      } else if (part.type !== 'note' || entry.kind !== 'note' || !isShown(part.text)) blocks.push(part)
    }
  }
  return { blocks, fields }
}
