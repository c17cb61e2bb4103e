// What `log` and `blame` cost, beside a `list` that has its catalogue.
import { ok, strictEqual } from 'node:assert'
import { createReadStream, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join, posix } from 'node:path'
import { createInterface } from 'node:readline'
import { ms, report, reportRelative } from './report.ts'
import { backtrail, catalogueOf, type Run } from './run.ts'
import { median, repeated, timed } from './timing.ts'

const MOST_TIMES_LIST = 2
const MOST_TIMES_LIST_FOR_BLAME = 3

/** The text of each file after each of the large history's edits and writes, by their results. */
async function versionsByFile({ corpus: { folder, truth } }: Run): Promise<Map<string, string[]>> {
  const versions = new Map<string, string[]>()
  for await (const line of createInterface(createReadStream(join(folder, truth.giant.file)))) {
    const result = line.includes('"structuredPatch"') && JSON.parse(line).toolUseResult
    if (!result?.filePath) continue
    const text = result.content ?? result.originalFile.replace(result.oldString, () => result.newString)
    versions.set(result.filePath, [...(versions.get(result.filePath) ?? []), text])
  }
  return versions
}

export async function measureLog(run: Run): Promise<void> {
  const versions = await versionsByFile(run)
  const [path, { length: changes }] = [...versions].reduce((most, each) =>
    each[1].length > most[1].length ? each : most,
  )
  // The store's projects are not on this machine, so `blame` gets the large history's files as a project that has moved.
  const project = mkdtempSync(join(tmpdir(), 'backtrail-blame-'))
  const onDisk = (file: string): string => join(project, posix.relative(run.corpus.truth.giant.cwd, file))
  for (const [file, texts] of versions) {
    mkdirSync(dirname(onDisk(file)), { recursive: true })
    writeFileSync(onDisk(file), texts.at(-1) ?? '')
  }
  const timeBlame = (): number => timed(() => ok(JSON.parse(backtrail(run, 'blame', onDisk(path), '--json'))[0].node))
  const timeList = (): number => timed(() => backtrail(run, 'list', '--json'))
  const timeLog = (): number =>
    timed(() => strictEqual(JSON.parse(backtrail(run, 'log', path, '--json')).length, changes))

  rmSync(catalogueOf(run), { recursive: true, force: true })
  timeList()
  const first = timeLog()
  report('`log` of a file, the first time', `${ms(first)}, ${(first / run.yardsticks.F).toFixed(2)} F`, 'none', true)
  const rounds = await repeated(run.rounds, () => ({ list: timeList(), log: timeLog(), blame: timeBlame() }))
  rmSync(project, { recursive: true })
  const list = median(rounds.map((round) => round.list))
  reportRelative('`log` of a file, again', median(rounds.map(({ log }) => log)), MOST_TIMES_LIST, 'of `list`', list)
  reportRelative(
    '`blame` of that file',
    median(rounds.map(({ blame }) => blame)),
    MOST_TIMES_LIST_FOR_BLAME,
    'of `list`',
    list,
  )
}
