// Finds the tool results that took most of the context. No agent records a result's tokens, but the next model call's
// context has grown by them. Only the steps after which it grew most are read.
import type { LargeResult } from '../../../shared/cost-causes.ts'
import type { NodeBody, ToolBlock } from '../../../shared/model.ts'
import { rounded } from '../../../shared/usage.ts'
import { contextSize, toolLabel } from '../../history/tools.ts'
import type { ModelCall, Pricer } from './model-calls.ts'

const MOST_RESULTS = 5
const LEAST_TOKENS = 500
const BYTES_PER_TOKEN = 3.5
const TOKENS_PER_IMAGE = 1500
/** Growth of more than this multiple of the results' own size came from something else, such as a pasted prompt. */
const MOST_GROWTH_FACTOR = 2
/** A context that shrinks below this share was cleared of old results, even if no compaction is recorded. */
const CLEARED_BELOW = 0.8

/** What it costs to have one more token in a call's context, in that call and in all that continue it. */
interface CarryingCost {
  calls: number
  dollarsPerToken: number | null
}

const keepsContext = ({ previous, first, followsCompaction }: ModelCall): boolean =>
  previous !== undefined && !followsCompaction && contextSize(first) >= contextSize(previous.last) * CLEARED_BELOW

/** For each call, what the calls after it paid to keep its results in their context. */
function carryingCostsOf(calls: readonly ModelCall[], price: Pricer): Map<ModelCall, CarryingCost> {
  const carried = new Map<ModelCall, CarryingCost>()
  for (const call of calls.toReversed()) {
    if (!call.previous || !keepsContext(call)) continue
    const sum = carried.get(call.previous) ?? { calls: 0, dollarsPerToken: null }
    const later = carried.get(call)
    const inputCost = call.isCopy ? undefined : price(call, { ...call.first, output: 0, webSearches: 0 })
    const rates = [inputCost === undefined ? null : inputCost / contextSize(call.first), later?.dollarsPerToken ?? null]
    for (const rate of rates) if (rate !== null) sum.dollarsPerToken = (sum.dollarsPerToken ?? 0) + rate
    sum.calls += (call.isCopy ? 0 : 1) + (later?.calls ?? 0)
    carried.set(call.previous, sum)
  }
  return carried
}

/** For each step with tool calls, by how many tokens the context grew beyond the step's own output. Largest first. */
function growthAfter(calls: readonly ModelCall[]): [ModelCall, number][] {
  const growth = new Map<ModelCall, number>()
  for (const call of calls) {
    const { previous, first } = call
    if (!previous?.node.tools?.length || !keepsContext(call)) continue
    const tokens = contextSize(first) - contextSize(previous.last) - previous.last.output
    growth.set(previous, Math.min(tokens, growth.get(previous) ?? tokens))
  }
  return [...growth].sort(([, a], [, b]) => b - a)
}

function estimateOf({ output, stderr, images = [] }: ToolBlock): number {
  return Buffer.byteLength(`${output ?? ''}${stderr ?? ''}`) / BYTES_PER_TOKEN + images.length * TOKENS_PER_IMAGE
}

/** Splits a step's growth among its results, by their sizes. A script's results are those of the calls that it made. */
function splitAmong({ blocks }: NodeBody, growth: number): { block: ToolBlock; tokens: number }[] {
  const all = blocks.filter((block) => block.type === 'tool')
  const unfolded = all.filter(({ folded }) => !folded)
  const results = unfolded.some((block) => estimateOf(block) > 0) ? unfolded : all
  const estimate = results.reduce((sum, block) => sum + estimateOf(block), 0)
  const factor = growth > estimate * MOST_GROWTH_FACTOR ? 1 : growth / estimate
  return results.map((block) => ({ block, tokens: Math.round(estimateOf(block) * factor) }))
}

export async function largestResultsOf(
  calls: readonly ModelCall[],
  price: Pricer,
  bodyOf: (node: string) => Promise<NodeBody>,
  project: string | null,
): Promise<LargeResult[]> {
  const carried = carryingCostsOf(calls, price)
  let largest: LargeResult[] = []
  for (const [call, growth] of growthAfter(calls)) {
    if (growth < (largest[MOST_RESULTS - 1]?.tokens ?? LEAST_TOKENS)) break
    const { calls: readBy = 0, dollarsPerToken = null } = carried.get(call) ?? {}
    if (readBy === 0) continue
    const results = splitAmong(await bodyOf(call.node.id), growth)
      .filter(({ tokens }) => tokens >= LEAST_TOKENS)
      .map(({ block: { id, name, command, input }, tokens }, _, { length }) => ({
        node: call.node.id,
        call: id,
        label:
          length === 1 && call.node.tools?.length === 1 ? call.node.label : toolLabel(name, command ?? input, project),
        tokens,
        readBy,
        cost: dollarsPerToken === null ? null : rounded(tokens * dollarsPerToken),
      }))
    largest = [...largest, ...results].sort((a, b) => b.tokens - a.tokens).slice(0, MOST_RESULTS)
  }
  return largest
}
