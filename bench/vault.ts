// What a year of recordings and 20,000 kept histories cost. Every time is processor time.
import { strictEqual } from 'node:assert'
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { type Cost, costOf } from './files/cost.ts'
import { mb, ms, reportAtMost, reportRelative } from './report.ts'
import { LAUNCHER, ROOT } from './run.ts'
import { writeInto } from './stores/generated.ts'
import { SNAPSHOTS_EACH, writeRecordings, writeShortHistories } from './stores/vaults.ts'
import { median } from './timing.ts'

const RECORDINGS = 5000
/** What is left of a year's histories when their tool deletes them after 30 days. */
const LISTED = 400
const KEPT = 20_000
const ROUNDS = 5
const CHANGED_FILES = 2000
/** Work counts as linear if four times the recordings take at most this many times as long. */
const LINEAR = 5
/** The recorder reads a file again that changed just before its last scan. */
const SETTLING_MS = 3000

const stateIn = (folder: string): string => join(folder, 'state')
const storeIn = (folder: string): string => join(folder, 'home/.claude')
const command = (folder: string, rounds: number, ...args: string[]): Cost => costOf([LAUNCHER, ...args], folder, rounds)

/** Takes turns between the vaults, on one project. Gives each vault's median. */
async function hookTimes(folders: readonly string[], root: string, changed: number): Promise<number[]> {
  const input = JSON.stringify({ hook_event_name: 'PostToolUse', session_id: 'bench', cwd: root })
  const hook = (folder: string): number =>
    costOf([join(ROOT, 'out/main/hook.js'), stateIn(folder), 'claude-code'], folder, 1, input).ms
  function change(count: number): void {
    for (let file = 0; file < count; file++)
      writeInto(join(root, `unit${file % 100}/file${file}.ts`), `export const value = ${Math.random()}\n`.repeat(30))
  }
  change(CHANGED_FILES)
  await setTimeout(SETTLING_MS)
  for (const folder of folders) hook(folder)
  const rounds = Array.from({ length: 2 * ROUNDS - 1 }, () => {
    change(changed)
    return folders.map(hook)
  })
  return folders.map((_, position) => median(rounds.map((times) => times[position] ?? 0)))
}

function wholeVaultTimes(folder: string, recordings: number): Record<string, number> {
  writeRecordings(stateIn(folder), recordings)
  writeShortHistories(storeIn(folder), LISTED)
  const collect = (): number => command(folder, 1, 'record', 'limits', '--days', '400').ms
  return {
    '`verify`, before any merge': command(folder, 1, 'verify').ms,
    'The collection that merges it all': collect(),
    'A later collection': collect(),
    '`verify`': command(folder, 1, 'verify').ms,
  }
}

async function measureYear(scratch: string): Promise<void> {
  const year = join(scratch, 'year')
  const ofQuarter = wholeVaultTimes(join(scratch, 'quarter'), RECORDINGS / 4)
  for (const [work, time] of Object.entries(wholeVaultTimes(year, RECORDINGS)))
    reportRelative(work, time, LINEAR, 'of a quarter’s', ofQuarter[work] ?? 0)

  const list = command(year, ROUNDS, 'list', '--json')
  strictEqual(JSON.parse(list.output()).length, LISTED)
  const status = command(year, ROUNDS, 'record', 'status', '--json')
  strictEqual(JSON.parse(status.output()).snapshots, RECORDINGS * SNAPSHOTS_EACH)
  reportRelative('`record status`', status.ms, 2, 'of `list`', list.ms)
  reportRelative('`storage`', command(year, ROUNDS, 'storage', '--json').ms, 2, 'of `list`', list.ms)

  const root = join(scratch, 'project')
  for (const changed of [1, CHANGED_FILES]) {
    const [inNew = 0, inYear = 0] = await hookTimes([join(scratch, 'new'), year], root, changed)
    reportRelative(`A hook, with ${changed.toLocaleString('en-US')} changed`, inYear, 1.2, 'of a new vault’s', inNew)
  }
  const afterHooks = command(year, 1, 'record', 'status', '--json')
  strictEqual(JSON.parse(afterHooks.output()).snapshots, RECORDINGS * SNAPSHOTS_EACH + 4 * ROUNDS)
}

function measureKept(folder: string): void {
  writeShortHistories(storeIn(folder), KEPT)
  command(folder, 1, 'keep')
  rmSync(storeIn(folder), { recursive: true })
  rmSync(join(stateIn(folder), 'catalogue'), { recursive: true })
  for (const catalogue of ['no', 'a']) {
    const list = command(folder, 1, 'list', '--json')
    strictEqual(JSON.parse(list.output()).length, KEPT)
    reportAtMost(`\`list\` of 20,000 kept, with ${catalogue} catalogue (${ms(list.ms)})`, list.bytes, 400e6, mb)
  }
}

export async function measureVault(scratch: string, named: string): Promise<void> {
  const folder = join(scratch, 'vaults')
  if ('year'.includes(named)) await measureYear(folder)
  if ('kept'.includes(named)) measureKept(join(folder, 'kept'))
  rmSync(folder, { recursive: true, force: true })
}
