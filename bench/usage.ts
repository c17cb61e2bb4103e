// What `usage` costs, beside ccusage the first time and beside a `list` that has its catalogue afterwards.
import { deepStrictEqual } from 'node:assert'
import { execFileSync } from 'node:child_process'
import { rmSync } from 'node:fs'
import { sumTokens } from '../src/main/history/tools.ts'
import type { Tokens } from '../src/shared/model.ts'
import { ms, report, reportRelative } from './report.ts'
import { backtrail, catalogueOf, envOf, type Run } from './run.ts'
import { median, repeated, timed } from './timing.ts'

const MOST_TIMES_LIST = 2
const FIRST = '`usage`, no catalogue'

type Days = Record<string, Tokens>

function ourDays(run: Run): Days {
  const rows: (Tokens & { day: string })[] = JSON.parse(backtrail(run, 'usage', '--json'))
  deepStrictEqual(sumTokens(rows), run.corpus.truth.tokens)
  return Object.fromEntries(rows.map((row) => [row.day, sumTokens([row])]))
}

function theirDays(run: Run, ccusage: string): Days {
  const output = execFileSync(ccusage, ['daily', '--offline', '--json'], { env: envOf(run), encoding: 'utf8' })
  const days: Days = {}
  for (const { period, inputTokens, outputTokens, cacheReadTokens, cacheCreationTokens } of JSON.parse(output).daily)
    days[period] = {
      input: inputTokens,
      output: outputTokens,
      cacheRead: cacheReadTokens,
      cacheWrite: cacheCreationTokens,
    }
  return days
}

export async function measureUsage(run: Run): Promise<void> {
  const { ccusage, yardsticks } = run
  const cold = await repeated(run.rounds, () => {
    rmSync(catalogueOf(run), { recursive: true, force: true })
    let days: Days = {}
    const ours = timed(() => {
      days = ourDays(run)
    })
    return { ours, theirs: ccusage ? timed(() => deepStrictEqual(theirDays(run, ccusage), days)) : 0 }
  })
  const first = median(cold.map(({ ours }) => ours))
  if (ccusage) reportRelative(FIRST, first, 1, 'of ccusage', median(cold.map(({ theirs }) => theirs)))
  else report(FIRST, `${ms(first)}, ${(first / yardsticks.F).toFixed(2)} F`, 'none without --ccusage', true)

  const timeList = (): number => timed(() => backtrail(run, 'list', '--json'))
  timeList()
  const warm = await repeated(run.rounds, () => ({
    list: timeList(),
    byDay: timed(() => ourDays(run)),
    byHistory: timed(() => backtrail(run, 'usage', '--by', 'history,model', '--json')),
  }))
  const of = (name: keyof (typeof warm)[number]): number => median(warm.map((round) => round[name]))
  reportRelative('`usage`, again', of('byDay'), MOST_TIMES_LIST, 'of `list`', of('list'))
  reportRelative('`usage --by history,model`, again', of('byHistory'), MOST_TIMES_LIST, 'of `list`', of('list'))
}
