// What the file history costs, beside reading and printing the steps of the same session.
import { match, strictEqual } from 'node:assert'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { build } from 'vite'
import { mb, ms, report, reportingFailure } from '../report.ts'
import { LAUNCHER, ROOT } from '../run.ts'
import { type Editing, FIRST_FILE, LAST_NODE, PROJECT, SESSION, writeEditing } from '../stores/editing.ts'
import { generated, writeInto } from '../stores/generated.ts'
import { type Cost, costOf } from './cost.ts'

const MOST_TIMES_S = 2.5
const ROUNDS = 3
/** Room for the largest of these stores. */
const STORE_BYTES = 100e6

interface Setting {
  store: string
  editing: Editing
  scratch: string
}

interface Row {
  work: string
  /** Gives the program and its arguments. */
  prepare(setting: Setting): string[] | Promise<string[]>
  check(output: string, editing: Editing): void
}

const command = (store: string, ...args: string[]): string[] => [LAUNCHER, ...args, '--in', store]
const plan = (store: string, node: string, folder: string): string[] =>
  command(store, 'restore', SESSION, node, FIRST_FILE, '--to', folder, '--dry-run', '--json')

const PLAN: Row = {
  work: 'a plan for one file',
  prepare: ({ store, scratch }) => plan(store, LAST_NODE, join(scratch, 'empty')),
  check: (output) => strictEqual(JSON.parse(output).files[0].action, 'create'),
}

/** The disk's text is as long as the last version, so it cannot be told from others by its length. */
const PLAN_OVER_STRANGE: Row = {
  work: 'the same, over content that the history lacks',
  prepare({ store, scratch }) {
    const text = readFileSync(join(store, PROJECT, FIRST_FILE), 'utf8')
    writeInto(join(scratch, 'strange', FIRST_FILE), text.replace('const', 'CONST'))
    return plan(store, LAST_NODE, join(scratch, 'strange'))
  },
  check: (output) => match(output, /found nowhere in the history/),
}

/** Bundles a program of this folder as the commands are bundled, so that it does not pay for compiling TypeScript. */
async function bundled(name: string, scratch: string): Promise<string> {
  const outDir = join(scratch, name)
  const ssr = join(import.meta.dirname, `${name}.ts`)
  await build({ configFile: false, logLevel: 'error', ssr: { noExternal: true }, build: { ssr, outDir } })
  writeInto(join(outDir, 'package.json'), '{"type": "module"}')
  return join(outDir, `${name}.js`)
}

const SHOW: Row = {
  work: '`show --json`, with its findings',
  prepare: ({ store }) => command(store, 'show', SESSION, '--json'),
  check: (output) => strictEqual(JSON.parse(output).nodes.at(-1).id, LAST_NODE),
}

const BLAME: Row = {
  work: 'blame',
  prepare: async ({ store, scratch }) => [await bundled('blame', scratch), store, SESSION, LAST_NODE, FIRST_FILE],
  check: (output, { edits }) => strictEqual(JSON.parse(output).edits, edits),
}

const VERIFY: Row = {
  work: '`verify` of them all',
  prepare: ({ store }) => command(store, 'verify'),
  check: (output, { edits }) => match(output, new RegExp(`Checked ${edits + 1} histories: no damage`)),
}

const CHANGES: Row = {
  work: '`changes`',
  prepare: ({ store }) => command(store, 'changes', SESSION, '--json'),
  check: (output, { files }) => strictEqual(JSON.parse(output).files.length, files),
}

const EXPORT: Row = {
  work: '`export --no-mask`',
  prepare: ({ store }) => command(store, 'export', SESSION, '--format', 'md', '--no-mask'),
  check: (output) => match(output, /All done/),
}

const SESSIONS: [name: string, editing: Editing, rows: Row[]][] = [
  ['5,000 edits of 100 KB', { files: 1, lines: 2000, edits: 5000, editsPerPrompt: 40 }, [PLAN, PLAN_OVER_STRANGE]],
  ['5,000 edits of 5 KB', { files: 1, lines: 100, edits: 5000, editsPerPrompt: 40 }, [PLAN, PLAN_OVER_STRANGE]],
  ['3,000 edits of 100 KB', { files: 1, lines: 2000, edits: 3000, editsPerPrompt: 40 }, [BLAME]],
  ['3,000 edits of 5 KB', { files: 1, lines: 100, edits: 3000, editsPerPrompt: 40 }, [BLAME]],
  ['500 subagents', { files: 50, lines: 100, edits: 500, editsPerPrompt: 10, delegates: true }, [VERIFY, CHANGES]],
  [
    '1,000 checkpoints of 300 files',
    { files: 300, lines: 100, edits: 1000, editsPerPrompt: 1 },
    [PLAN, CHANGES, SHOW, EXPORT],
  ],
  [
    '2,000 files edited once',
    { files: 2000, lines: 100, edits: 2000, editsPerPrompt: 40 },
    [PLAN, CHANGES, SHOW, EXPORT],
  ],
]

function described(cost: Cost, yardstick: Cost): string {
  return `${ms(cost.ms)}, ${(cost.ms / yardstick.ms).toFixed(1)} S; ${mb(cost.bytes)} (S: ${ms(yardstick.ms)}, ${mb(yardstick.bytes)})`
}

export async function measureFiles(stores: string, scratch: string, named: string): Promise<void> {
  const steps = await bundled('steps', scratch)
  for (const [name, editing, rows] of SESSIONS.filter(([each]) => each.includes(named))) {
    const folder = name.replaceAll(',', '').replaceAll(' ', '-')
    const store = generated(stores, folder, STORE_BYTES, (out) => writeEditing(out, editing))
    const yardstick = costOf([steps, store, SESSION, join(ROOT, 'out/main/worker.js')], scratch, ROUNDS)
    for (const { work, prepare, check } of rows)
      await reportingFailure(`${name}: ${work}`, async () => {
        const cost = costOf(await prepare({ store, editing, scratch }), scratch, ROUNDS)
        check(cost.output(), editing)
        const isReached = cost.ms <= MOST_TIMES_S * yardstick.ms && cost.bytes <= MOST_TIMES_S * yardstick.bytes
        report(`${name}: ${work}`, described(cost, yardstick), `${MOST_TIMES_S} S`, isReached)
      })
  }
}
