// What `log` costs, beside a `list` that has its catalogue.
import { strictEqual } from 'node:assert'
import { createReadStream, rmSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { ms, report, reportRelative } from './report.ts'
import { backtrail, catalogueOf, type Run } from './run.ts'
import { median, repeated, timed } from './timing.ts'

const MOST_TIMES_LIST = 2

/** The file that the large history changed most often, by the results of its edits and writes. */
async function busiestFile({ corpus: { folder, truth } }: Run): Promise<[path: string, changes: number]> {
  const changes = new Map<string, number>()
  for await (const line of createInterface(createReadStream(join(folder, truth.giant.file)))) {
    const path = line.includes('"structuredPatch"') && JSON.parse(line).toolUseResult?.filePath
    if (path) changes.set(path, (changes.get(path) ?? 0) + 1)
  }
  return [...changes].reduce((most, each) => (each[1] > most[1] ? each : most))
}

export async function measureLog(run: Run): Promise<void> {
  const [path, changes] = await busiestFile(run)
  const timeList = (): number => timed(() => backtrail(run, 'list', '--json'))
  const timeLog = (): number =>
    timed(() => strictEqual(JSON.parse(backtrail(run, 'log', path, '--json')).length, changes))

  rmSync(catalogueOf(run), { recursive: true, force: true })
  timeList()
  const first = timeLog()
  report('`log` of a file, the first time', `${ms(first)}, ${(first / run.yardsticks.F).toFixed(2)} F`, 'none', true)
  const rounds = await repeated(run.rounds, () => ({ list: timeList(), log: timeLog() }))
  const list = median(rounds.map((round) => round.list))
  reportRelative('`log` of a file, again', median(rounds.map(({ log }) => log)), MOST_TIMES_LIST, 'of `list`', list)
}
