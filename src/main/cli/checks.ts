import { Refusal } from '../../shared/errors.ts'
import { counted } from '../../shared/format.ts'
import type { Engine } from '../engine/engine.ts'
import { describeProblem } from '../engine/text.ts'
import { replayAll } from '../engine/verifying.ts'
import type { CommonOptions } from './options.ts'
import { print, printJson, warn } from './terminal.ts'

const REPLAY_STYLES = { match: 'green', differs: 'red', unavailable: 'dim' } as const

export async function verify(engine: Engine, id: string | undefined, options: CommonOptions): Promise<void> {
  const { histories, hasVault, damage } = await engine.verify(id, options.in, async ({ history, ...problem }) => {
    if (!options.json) await print(['red', history === null ? '' : `${history} `], describeProblem(problem))
  })
  if (options.json) await printJson(damage)
  else if (histories > 0 || hasVault)
    await print(
      `Checked ${counted(histories, 'history', 'histories')}${hasVault ? ' and Backtrail’s storage' : ''}: ${damage.length > 0 ? counted(damage.length, 'problem') : 'no damage'}.`,
    )
  if (damage.length > 0) process.exitCode = 1
}

export async function replay(engine: Engine, id: string, options: CommonOptions): Promise<void> {
  const { tree } = await engine.open(id, options.in)
  if (!tree.history.replay)
    throw new Refusal('This history cannot be replayed: its source does not record what a request was built from.')
  const results = await replayAll(
    tree.history,
    tree.nodes.map((node) => node.id),
  )
  if (results.some(({ result }) => result === 'differs')) process.exitCode = 1
  if (options.json) return printJson(results)
  if (results.length === 0) warn('The history has no model call.')
  for (const { node, result, reason } of results)
    await print(`${node}  `, [REPLAY_STYLES[result], result], reason ? `  ${reason}` : '')
}
