// Finds the step after which a command fails. docs/reference/fork.md explains the search and its refusals.
import { dirname, resolve } from 'node:path'
import type {
  BisectPlan,
  BisectProgress,
  BisectRange,
  BisectResult,
  BisectRun,
  NamedNode,
} from '../../shared/bisecting.ts'
import { Refusal } from '../../shared/errors.ts'
import type { UnknownPath } from '../../shared/fork.ts'
import { counted } from '../../shared/format.ts'
import type { FileHistory } from '../files/file-history.ts'
import { pairUp } from '../files/pairs.ts'
import { quotedNode } from '../history/wording.ts'
import type { Library } from '../library/library.ts'
import type { ListedHistory } from '../library/listed-history.ts'
import type { NewFolder } from '../restore/new-folder.ts'
import { ProjectStates } from '../review/project-state/project-states.ts'
import { runCommand } from './command.ts'
import { filesAt, type Moment, momentsOf, type TestedFiles } from './moments.ts'
import { withScratch } from './scratch.ts'

/** As for `git bisect run`. */
const CANNOT_TEST = 125
const MOST_NAMED = 5
const OUTPUT_LINES = 15

export interface Following {
  signal?: AbortSignal
  onProgress?(progress: BisectProgress): void
}

export interface PreparedBisect {
  plan: BisectPlan
  /** One word is a line for the shell. Throws a `Refusal` that says why there is no answer. */
  run(command: readonly string[], following?: Following): Promise<BisectResult>
}

interface Trial extends Moment, TestedFiles {
  verdict: BisectRun['verdict']
  output: string
}

const named = ({ node }: Moment): NamedNode => ({ node: node.id, label: node.label })
const inWords = ({ node, point }: Moment): string => `${point[1]} ${quotedNode(node)}`
const runsFor = (steps: number): number => 2 + Math.ceil(Math.log2(Math.max(1, steps)))

function listOf(unknown: readonly UnknownPath[]): string {
  const more = unknown.length > MOST_NAMED ? [`and ${counted(unknown.length - MOST_NAMED, 'more file')}`] : []
  const lines = [...unknown.slice(0, MOST_NAMED).map(({ path, reason }) => `${path}: ${reason}`), ...more]
  return lines.map((line) => `\n  ${line}`).join('')
}

function whyUntested(trial: Trial): string {
  if (trial.unknown.length === 0) return `The command exits with ${CANNOT_TEST} ${inWords(trial)}.`
  return `The files ${inWords(trial)} are not known well enough:${listOf(trial.unknown)}`
}

function printed({ output }: Trial): string {
  return output.trim() ? `\nIt printed:\n${output.trimEnd().split('\n').slice(-OUTPUT_LINES).join('\n')}` : ''
}

async function differing(a: TestedFiles, b: TestedFiles): Promise<string[]> {
  const pairs = await pairUp({ files: a.files, whole: true }, { files: b.files, whole: true })
  return pairs.filter(({ change }) => change).map(({ path }) => path)
}

class Search {
  readonly #states: ProjectStates
  readonly #scratch: NewFolder
  readonly #command: readonly string[]
  readonly #env: NodeJS.ProcessEnv
  readonly #following: Following
  readonly #tested: BisectRun[] = []
  #expectedRuns = 2

  constructor(
    states: ProjectStates,
    scratch: NewFolder,
    command: readonly string[],
    env: NodeJS.ProcessEnv,
    following: Following,
  ) {
    this.#states = states
    this.#scratch = scratch
    this.#command = command
    // Without the ceiling, git would find a repository that happens to hold the temporary folder.
    this.#env = { ...env, GIT_CEILING_DIRECTORIES: dirname(scratch.root) }
    this.#following = following
  }

  async run(moments: readonly Moment[]): Promise<BisectResult> {
    this.#expectedRuns = runsFor(moments.length - 1)
    for (const folder of this.#states.disk?.dependencies ?? []) {
      this.#report(`Copying ${folder}`)
      await this.#scratch.copyFolder(folder, this.#following.signal)
    }
    let good = await this.#try(moments[0] as Moment, [])
    if (good.verdict === 'skipped') throw new Refusal(whyUntested(good))
    if (good.verdict === 'bad')
      throw new Refusal(
        `The command already fails in the first state, ${inWords(good)}. Choose a later one as good.${printed(good)}`,
      )
    let bad = await this.#try(moments.at(-1) as Moment, [good])
    if (bad.verdict === 'skipped') throw new Refusal(whyUntested(bad))
    if (bad.verdict === 'good') throw new Refusal(`The command does not fail in the last state, ${inWords(bad)}.`)

    let open = moments.slice(1, -1)
    const skipped = new Map<Moment, Trial>()
    for (let left = open; left.length > 0; left = open.filter((moment) => !skipped.has(moment))) {
      const middle = left[(left.length - 1) >> 1] as Moment
      const trial = await this.#try(middle, [good, bad])
      if (trial.verdict === 'skipped') skipped.set(middle, trial)
      else if (trial.verdict === 'good') {
        good = trial
        open = open.slice(open.indexOf(middle) + 1)
      } else {
        bad = trial
        open = open.slice(0, open.indexOf(middle))
      }
    }
    // Someone else may have changed the files since the last good step.
    const before =
      bad.point[1] === 'before' ? bad : await this.#try({ ...bad, point: [bad.node.id, 'before'] }, [good, bad])
    const untested = before.verdict === 'good' ? undefined : skipped.get(open[0] as Moment)
    if (untested)
      throw new Refusal(
        `The command passes ${inWords(good)} and fails ${inWords(bad)}, but the ${counted(open.length, 'step')} in between cannot be tested. ${whyUntested(untested)}`,
      )
    return before.verdict === 'bad'
      ? this.#resultOf(good, good, before)
      : this.#resultOf(good, before.verdict === 'good' ? before : good, bad)
  }

  /** `good` is the last state that passes. It can be later than `lastGood`, if someone else changed files in between. */
  async #resultOf(lastGood: Moment, good: Trial, bad: Trial): Promise<BisectResult> {
    const paths = await differing(good, bad)
    const assumed = paths.filter((path) => good.assumed.includes(path) || bad.assumed.includes(path))
    const isBlind = assumed.length > 0 && (await this.#states.history.blindSpots('start', good.point)).length > 0
    return {
      firstBad: bad.node.id,
      lastGood: lastGood.node.id,
      runs: this.#tested.length,
      tested: this.#tested,
      label: bad.node.label,
      isBeforeStep: bad.point[1] === 'before',
      paths,
      output: bad.output,
      warnings: isBlind ? [`An earlier command may have changed ${assumed.join(', ')} without a record.`] : [],
    }
  }

  /** The command is not run again on files that are the same as those of one of the `known` trials. */
  async #try(moment: Moment, known: readonly Trial[]): Promise<Trial> {
    const { signal } = this.#following
    this.#report(`Testing ${inWords(moment)}`)
    const state = await filesAt(this.#states, moment.point)
    const untested: Trial = { ...moment, ...state, verdict: 'skipped', output: '' }
    if (state.unknown.length > 0) return untested
    for (const { verdict, output, ...other } of known)
      if ((await differing(other, state)).length === 0) return { ...untested, verdict, output }
    this.#scratch.clearFor(state.files)
    const unknown = await this.#scratch.fill(state.files, signal)
    if (unknown.length > 0) return { ...untested, unknown }
    this.#scratch.makeFolder(this.#states.subfolder)
    const cwd = resolve(this.#scratch.root, this.#states.subfolder)
    const { exitCode, output } = await runCommand(this.#command, cwd, this.#env, signal)
    const verdict = exitCode === 0 ? 'good' : exitCode === CANNOT_TEST ? 'skipped' : 'bad'
    this.#tested.push({ ...named(moment), verdict })
    return { ...untested, verdict, output }
  }

  #report(doing: string): void {
    const fraction = this.#tested.length / Math.max(this.#expectedRuns, this.#tested.length + 1)
    this.#following.onProgress?.({ doing, fraction, tested: [...this.#tested] })
  }
}

/** `movedTo` is where the project is now, if it has moved. */
export async function planBisect(
  library: Library,
  listed: ListedHistory,
  history: FileHistory,
  range: BisectRange,
  movedTo: string | null,
): Promise<PreparedBisect> {
  const states = await ProjectStates.open(library, listed, history, movedTo)
  const moments = await momentsOf(states, range)
  const steps = moments.length - 1
  return {
    plan: {
      good: named(moments[0] as Moment),
      bad: named(moments.at(-1) as Moment),
      steps,
      runs: runsFor(steps),
      dependencies: states.disk?.dependencies ?? [],
      warnings: states.warnings,
    },
    async run(command, following = {}) {
      if (command.join('').trim() === '') throw new Refusal('Give a command to run.')
      try {
        const { env } = library.options.host
        return await withScratch(states.top, (scratch) =>
          new Search(states, scratch, command, env, following).run(moments),
        )
      } catch (error) {
        throw following.signal?.aborted ? new Refusal('Cancelled. The scratch folder was removed.') : error
      }
    },
  }
}
