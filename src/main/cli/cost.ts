import { describeCause, describeMisses, describeTokenCount, OVERLAP_NOTE } from '../../shared/cost-causes.ts'
import { counted, formatTime } from '../../shared/format.ts'
import { describeSpend, ESTIMATE_NOTE, formatDollars, noCost } from '../../shared/usage.ts'
import type { Engine } from '../engine/engine.ts'
import type { CommonOptions } from './options.ts'
import { idShortener, spendFields } from './show.ts'
import { print, printJson } from './terminal.ts'

function figuresOf({ tokens, cost }: { tokens: number; cost: number | null }): string {
  return `${describeTokenCount(tokens).padStart(13)}  ${(cost === null ? 'unpriced' : formatDollars(cost)).padStart(8)}`
}

export async function cost(engine: Engine, id: string, options: CommonOptions): Promise<void> {
  const opened = await engine.open(id, options.in)
  const { entry, tree } = opened
  const costs = await engine.requireCosts(opened)
  const causes = await costs.causes(tree.history, entry.project)
  const { total } = costs
  if (options.json) return printJson({ ...spendFields(total ?? { ...noCost(), ownCost: null }), ...causes })

  await print(['bold', entry.title])
  if (!total) return print('No tokens are recorded.')
  await print(`Cost: ${describeSpend(total)}.`, ['dim', total.cost === null ? '' : ` ${ESTIMATE_NOTE}.`])
  const shorten = idShortener(tree)
  if (causes.largestResults.length > 0) {
    await print()
    await print(['bold', 'Results that filled the context most'])
  }
  for (const result of causes.largestResults) {
    const readBy = `  read by ${counted(result.readBy, 'call')}`
    await print(figuresOf(result), ['cyan', `  ${shorten(result.node)}  `], result.label, ['dim', readBy])
  }
  await print()
  await print(['bold', describeMisses(causes.cacheMisses)])
  for (const miss of causes.cacheMisses) {
    const time = miss.time === null ? '' : `  ${formatTime(miss.time)}`
    await print(figuresOf(miss), ['cyan', `  ${shorten(miss.node)}  `], describeCause(miss), ['dim', time])
  }
  if (causes.largestResults.length > 0 && causes.cacheMisses.length > 0) await print(['dim', OVERLAP_NOTE])
}
