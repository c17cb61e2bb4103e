import { messageOf, Refusal } from '../../shared/errors.ts'
import { counted } from '../../shared/format.ts'
import type { Problem } from '../../shared/model.ts'
import { codecOf } from '../codecs/index.ts'
import { searchedPaths, worthReporting } from '../engine/omitted.ts'
import { replayAll, verifyHistory } from '../engine/verifying.ts'
import { describeProblem } from '../engine/wording.ts'
import { withOmissions } from '../io/omissions.ts'
import type { Library, ListedHistory } from '../library/library.ts'
import { type CommonOptions, findHistory, findStores, openHistory } from './context.ts'
import { print, printJson, warn } from './terminal.ts'

const REPLAY_STYLES = { match: 'green', differs: 'red', unavailable: 'dim' } as const

async function problemsOf({ ref }: ListedHistory): Promise<Problem[]> {
  try {
    return await verifyHistory(await codecOf(ref).open(ref))
  } catch (error) {
    return [{ file: ref.path, line: null, message: messageOf(error) }]
  }
}

export async function verify(library: Library, id: string | undefined, options: CommonOptions): Promise<void> {
  const unlisted = id === undefined ? await findStores(library, options) : []
  const histories = id === undefined ? library.all() : [(await findHistory(library, id, options)).listed]
  const places = searchedPaths(library)
  const found: (Problem & { history: string | null })[] = []
  const report = async (history: string | null, problems: readonly Problem[]): Promise<void> => {
    for (const problem of problems) {
      found.push({ history, ...problem })
      if (!options.json) await print(['red', history === null ? '' : `${history} `], describeProblem(problem))
    }
  }
  for (const history of histories) {
    const [problems, omissions] = await withOmissions(() => problemsOf(history))
    await report(history.ref.id, problems)
    await report(history.ref.id, worthReporting(omissions, places, found))
  }
  await report(null, worthReporting(unlisted, places, found))
  if (options.json) await printJson(found)
  else if (histories.length > 0)
    await print(
      `Checked ${counted(histories.length, 'history', 'histories')}: ${found.length > 0 ? counted(found.length, 'problem') : 'no damage'}.`,
    )
  if (found.length > 0) process.exitCode = 1
}

export async function replay(library: Library, id: string, options: CommonOptions): Promise<void> {
  const { tree } = await openHistory(library, id, options)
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
