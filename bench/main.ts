// `npm run bench`. docs/reference/performance.md describes each row.
import { mkdirSync, rmSync } from 'node:fs'
import { cpus, loadavg, totalmem } from 'node:os'
import { join, resolve } from 'node:path'
import { Command, Option } from 'commander'
import { scratchFolder } from '../src/main/testing/environment.ts'
import { measureAppends } from './appends.ts'
import { measureCommands } from './commands.ts'
import { measureFiles } from './files/measure.ts'
import { measureGiants } from './giants.ts'
import { measureKeep } from './keep.ts'
import { measureLaunch } from './launch/measure.ts'
import { measureLog } from './log.ts'
import { measureRecorder } from './recorder.ts'
import { printHeading, reportingFailure } from './report.ts'
import { measureShapes } from './shapes.ts'
import { corpusIn } from './stores/corpus.ts'
import { measureUsage } from './usage.ts'
import { measureVault } from './vault.ts'
import { measureHistory } from './window/history.ts'
import { measureSearch } from './window/search.ts'
import { measureYardsticks } from './yardsticks.ts'

interface Setting {
  stores: string
  scratch: string
  screenshots: string | undefined
  node: string
  /** Only the shapes whose name holds this are measured. */
  named: string
}

const PARTS = {
  log: measureLog,
  usage: measureUsage,
  commands: measureCommands,
  launch: measureLaunch,
  search: measureSearch,
  history: measureHistory,
  keep: measureKeep,
}

const PARTS_WITH_OWN_STORES: Record<string, (setting: Setting) => Promise<void>> = {
  appends: ({ scratch, named }) => measureAppends(scratch, named),
  files: ({ stores, scratch, named }) => measureFiles(stores, scratch, named),
  shapes: measureShapes,
  giants: ({ stores, scratch, named, node, screenshots }) => measureGiants(stores, scratch, named, node, screenshots),
  recorder: ({ scratch, named, node }) => measureRecorder(scratch, named, node),
  vault: ({ scratch, named }) => measureVault(scratch, named),
}

const options = new Command('npm run bench --')
  .option('--large', 'ten times the size: a 10 GB store with a 2 GB history')
  .addOption(
    new Option('--only <part...>', 'only these parts').choices(Object.keys({ ...PARTS, ...PARTS_WITH_OWN_STORES })),
  )
  .option(
    '--shape <name>',
    'of the appends, the files’ sessions, the shapes, the giants and the vaults, only those whose name holds this',
  )
  .option('--stores <folder>', 'keep the generated stores here, and use them again')
  .option('--screenshots <folder>', 'save pictures of the window here')
  .option('--ccusage <path>', 'compare `usage` with this ccusage')
  .addOption(new Option('--node <path>', 'the Node that starts the commands').makeOptionMandatory().hideHelp())
  .parse(process.argv.slice(2), { from: 'user' })
  .opts<{
    large?: true
    only?: string[]
    shape?: string
    stores?: string
    screenshots?: string
    ccusage?: string
    node: string
  }>()

const scratch = scratchFolder()
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }))
process.on('SIGINT', () => process.exit(130))
const asTyped = (path: string): string => resolve(process.env.INIT_CWD ?? '.', path)
const stores = options.stores ? asTyped(options.stores) : join(scratch, 'stores')
const screenshots = options.screenshots && asTyped(options.screenshots)
const ccusage = options.ccusage && asTyped(options.ccusage)
mkdirSync(stores, { recursive: true })

const { electron, node } = process.versions
console.log(`${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, ${process.platform}`)
console.log(`Electron ${electron} with Node ${node}`)
const printLoad = (when: string): void => console.log(`\nThe load average ${when} is ${loadavg()[0]?.toFixed(1)}.`)
printLoad('at the start')

const parts = Object.entries(PARTS).filter(([name]) => options.only?.includes(name) ?? true)
if (parts.length > 0) {
  const corpus = corpusIn(stores, options.large ? 10 : 1)
  const rounds = options.large ? 1 : 5
  const yardsticks = await measureYardsticks(corpus, rounds)
  printHeading()
  const run = { corpus, yardsticks, rounds, scratch, node: options.node, screenshots, ccusage }
  for (const [name, measure] of parts) await reportingFailure(name, () => measure(run))
} else printHeading()
const setting = { stores, scratch, screenshots, node: options.node, named: options.shape ?? '' }
for (const [name, measure] of Object.entries(PARTS_WITH_OWN_STORES))
  if (options.only?.includes(name) ?? !options.large) await reportingFailure(name, () => measure(setting))
printLoad('at the end')
