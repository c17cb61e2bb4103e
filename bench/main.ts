// `npm run bench`. docs/performance.md describes each row.
import { mkdirSync, rmSync } from 'node:fs'
import { cpus, totalmem } from 'node:os'
import { join, resolve } from 'node:path'
import { Command, Option } from 'commander'
import { scratchFolder } from '../src/main/testing/environment.ts'
import { measureCommands } from './commands.ts'
import { measureLaunch } from './launch/measure.ts'
import { printHeading } from './report.ts'
import { measureShapes } from './shapes.ts'
import { corpusIn } from './stores/corpus.ts'
import { measureWindow } from './window.ts'
import { measureYardsticks } from './yardsticks.ts'

const PARTS = { commands: measureCommands, launch: measureLaunch, window: measureWindow }

const options = new Command('npm run bench --')
  .option('--large', 'ten times the size: a 10 GB store, and the shapes')
  .addOption(new Option('--only <part...>', 'only these parts').choices([...Object.keys(PARTS), 'shapes']))
  .option('--stores <folder>', 'keep the generated stores here, and use them again')
  .addOption(new Option('--node <path>', 'the Node that starts the commands').makeOptionMandatory().hideHelp())
  .parse(process.argv.slice(2), { from: 'user' })
  .opts<{ large?: true; only?: string[]; stores?: string; node: string }>()

const scratch = scratchFolder()
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }))
process.on('SIGINT', () => process.exit(130))
const stores = options.stores ? resolve(process.env.INIT_CWD ?? '.', options.stores) : join(scratch, 'stores')
mkdirSync(stores, { recursive: true })

const { electron, node } = process.versions
console.log(`${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, ${process.platform}`)
console.log(`Electron ${electron} with Node ${node}\n`)

const parts = Object.entries(PARTS).filter(([name]) => options.only?.includes(name) ?? true)
if (parts.length > 0) {
  const corpus = corpusIn(stores, options.large ? 10 : 1)
  const rounds = options.large ? 1 : 5
  const yardsticks = await measureYardsticks(corpus, rounds)
  printHeading()
  for (const [, measure] of parts) await measure({ corpus, yardsticks, rounds, scratch, node: options.node })
}
if (options.only?.includes('shapes') ?? options.large) await measureShapes(stores, scratch)
