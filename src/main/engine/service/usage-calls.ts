// The calls that report token usage and cost.
import type { EngineCalls } from '../../../shared/ipc.ts'
import { HistoryCosts } from '../../usage/history-costs.ts'
import { libraryCells } from '../../usage/library-usage.ts'
import { pricesFileIn, saveOwnPrice } from '../../usage/prices/own-prices.ts'
import { Prices } from '../../usage/prices/prices.ts'
import type { CostlyWork } from './costly-work.ts'
import { updateDigests } from './digest-calls.ts'
import type { OpenHistories } from './open-histories.ts'
import type { Tasks } from './tasks.ts'
import type { WatchedLibrary } from './watched-library.ts'

export function usageCalls(
  watched: WatchedLibrary,
  histories: OpenHistories,
  tasks: Tasks,
  costlyWork: CostlyWork,
): Pick<EngineCalls, 'usage' | 'historyCost' | 'costCauses' | 'setPrice'> {
  const { library } = watched
  const { home } = library.options
  return {
    async usage() {
      const [failures, prices] = await Promise.all([updateDigests(watched, tasks, false), Prices.load(home)])
      return { cells: await libraryCells(library, prices), failures, pricesFile: pricesFileIn(home) }
    },
    async historyCost(key) {
      const live = await histories.whole(key)
      await watched.loaded
      try {
        live.costs = await costlyWork.run('cost', () =>
          HistoryCosts.of(library, live.listed, live.pages.tree.history.graph),
        )
      } catch (error) {
        live.costs = undefined
        throw error
      }
      return live.costs.total
    },
    async costCauses(key) {
      const { costs, listed, pages } = await histories.whole(key)
      const { history } = pages.tree
      const known = costs ?? (await HistoryCosts.of(library, listed, history.graph))
      return known.causes(history, listed.summarized?.summary.project ?? null)
    },
    setPrice: async (model, price) => saveOwnPrice(home, model, price),
  }
}
