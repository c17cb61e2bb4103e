// The cost of an open history, and of each of its prompts and steps.
import type { CacheMiss, CostCauses } from '../../shared/cost-causes.ts'
import { tokenTotal } from '../../shared/format.ts'
import type { Charge, HistoryGraph, HistoryNode } from '../../shared/model.ts'
import { addCost, type Cost, noCost, type Spend, UNKNOWN_MODEL } from '../../shared/usage.ts'
import type { OpenHistory } from '../history/history.ts'
import { startsTurn } from '../history/nodes.ts'
import { chargesOf } from '../history/tools.ts'
import type { Library } from '../library/library.ts'
import type { ListedHistory } from '../library/listed-history.ts'
import { chargeIn, isEmpty } from './by-history.ts'
import { cacheMissesOf } from './causes/cache-misses.ts'
import { largestResultsOf } from './causes/largest-results.ts'
import { modelCallsOf, type Pricer } from './causes/model-calls.ts'
import { Prices } from './prices/prices.ts'
import { type Relatives, relativesOf } from './relatives.ts'

const countsOf = ({ input, output, cacheRead, cacheWrite }: Charge): string =>
  [input, output, cacheRead, cacheWrite].join()

const noSpend = (): Spend => ({ ...noCost(), ownCost: null })

function addSpend(sum: Spend, part: Spend): void {
  addCost(sum, part)
  if (part.ownCost !== null) sum.ownCost = (sum.ownCost ?? 0) + part.ownCost
}

const orNull = (spend: Spend): Spend | null => (spend.cost === null && spend.unpriced.length === 0 ? null : spend)

/**
 * Finds the nodes whose calls were copied from another history. Digests use different call ids, so calls are matched by
 * their token counts. The earliest match wins, since copies come first in a history.
 */
function copiedNodes(nodes: readonly HistoryNode[], { copies }: Relatives): Set<string> {
  const waiting = Map.groupBy(new Map(copies.map((row) => [row[0], row])).values(), (row) => countsOf(chargeIn(row)))
  const isCopy = ({ usage }: HistoryNode): boolean =>
    usage !== undefined && chargesOf(usage).filter((charge) => waiting.get(countsOf(charge))?.pop()).length > 0
  // The copies of a new attempt are marked already, and have no usage.
  const isMarked = nodes.some(({ inherited }) => inherited)
  return new Set(copies.length > 0 && !isMarked ? nodes.filter(isCopy).map(({ id }) => id) : [])
}

export class HistoryCosts {
  /** The total, including child histories. Null if nothing was spent. */
  readonly total: Spend | null
  readonly #prices: Prices
  readonly #relatives: Relatives
  readonly #copied: ReadonlySet<string>
  /** Maps each child history's id to the first node that refers to it. */
  readonly #spawners = new Map<string, string>()
  readonly #turns = new Map<string, Spend>()

  static async of(library: Library, history: ListedHistory, graph: HistoryGraph): Promise<HistoryCosts> {
    const prices = await Prices.load(library.options.home)
    return new HistoryCosts(graph, prices, await relativesOf(library, history, prices))
  }

  private constructor({ nodes, tokens }: HistoryGraph, prices: Prices, relatives: Relatives) {
    this.#prices = prices
    this.#relatives = relatives
    this.#copied = copiedNodes(nodes, relatives)
    const total = noSpend()
    const turnOf = new Map<string | null, Spend | undefined>()
    const branchPoints = new Set(nodes.flatMap(({ parent }, row) => (parent === nodes[row - 1]?.id ? [] : [parent])))
    let turn = undefined as Spend | undefined
    let placed = 0
    for (const [row, node] of nodes.entries()) {
      if (startsTurn(node)) this.#turns.set(node.id, noSpend())
      turn = this.#turns.get(node.id) ?? (node.parent === nodes[row - 1]?.id ? turn : turnOf.get(node.parent))
      if (branchPoints.has(node.id)) turnOf.set(node.id, turn)
      if (!node.usage && !node.children) continue
      for (const child of node.children ?? []) if (!this.#spawners.has(child)) this.#spawners.set(child, node.id)
      const spend = this.#costOfNode(node)
      addSpend(total, spend)
      if (turn) addSpend(turn, spend)
      if (node.usage) placed += tokenTotal(node.usage)
    }
    for (const [child, cost] of relatives.children) if (!this.#spawners.has(child)) addCost(total, cost)
    if (tokens && tokenTotal(tokens) > placed) addCost(total, { cost: null, unpriced: [UNKNOWN_MODEL] })
    this.total = orNull(total)
  }

  /**
   * The cost of a node. For a prompt that starts a turn, it is that of the whole turn, on every branch. The node may be
   * newer than this object.
   */
  of(node: Omit<HistoryNode, 'aliases'>): Spend | null {
    return orNull(this.#turns.get(node.id) ?? this.#costOfNode(node))
  }

  /** Of the history's own calls. Its subagents have theirs. */
  cacheMisses({ nodes }: HistoryGraph): CacheMiss[] {
    return cacheMissesOf(modelCallsOf(nodes, this.#copied), this.#listedPrice)
  }

  async causes(history: OpenHistory, project: string | null): Promise<CostCauses> {
    const calls = modelCallsOf(history.graph.nodes, this.#copied)
    return {
      largestResults: await largestResultsOf(calls, this.#listedPrice, (node) => history.body(node), project),
      cacheMisses: cacheMissesOf(calls, this.#listedPrice),
    }
  }

  /** A cost that the agent recorded is one sum for the call, and cannot be split among its tokens. */
  readonly #listedPrice: Pricer = ({ node }, charge) =>
    this.#prices.listed(node.model ?? null, node.endTime ?? node.time, charge)

  #costOfNode(node: Omit<HistoryNode, 'aliases'>): Spend {
    const spend = noSpend()
    for (const charge of node.usage && !this.#copied.has(node.id) ? chargesOf(node.usage) : [])
      if (!isEmpty(charge))
        addCost(spend, this.#price(charge.model ?? node.model ?? null, node.endTime ?? node.time, charge))
    spend.ownCost = spend.cost
    for (const child of new Set(node.children))
      if (this.#spawners.get(child) === node.id) addCost(spend, this.#relatives.children.get(child) ?? noCost())
    return spend
  }

  #price(model: string | null, time: number | null, charge: Charge): Cost {
    const cost = this.#prices.listed(model, time, charge)
    return cost === undefined ? this.#prices.recorded(model, charge, this.#relatives.bills) : { cost, unpriced: [] }
  }
}
