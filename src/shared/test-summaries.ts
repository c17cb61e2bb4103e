// Reads the summaries that test runners print. Every pattern is anchored to the start of a line.
import type { TestCounts, TestRun } from './model.ts'

/** One summary. `counts` is null where the runner states only its verdict. */
interface Summary {
  counts: TestCounts | null
  /** The run failed although no test did, as when a test file does not compile. */
  isBroken?: boolean
}

const PASSED: Summary = { counts: null }
const FAILED: Summary = { counts: null, isBroken: true }

interface Runner {
  name: string
  /** `read` finds nothing in an output without one of these, and looking for them is much quicker. */
  clues: string[]
  /** What the runner counts, if that is not tests. */
  unit?: TestRun['unit']
  read(output: string, command: string): Summary[]
}

/** Every summary matches this, so most outputs cost one pass. */
const MAY_HOLD_SUMMARY =
  /\d (?:pass|fail|err|test)|(?:pass|fail) \d|ok {2}|FAIL|PASS|BUILD [SF]|Passed|Tests run|[Tt]est summary|failing tests|test_runner|at Context\.|\[Help 1|Finished at/
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are colour codes
const COLOUR = /\x1b\[[\d;?]*[A-Za-z]/g
/** Turborepo puts `web:test: ` before each line, and pnpm `packages/web test: `. */
const WORKSPACE_PREFIX = /^[\w@./-]{1,80}[: ]test(?::[\w:-]{1,30})?: /gm

/** Sums the numbers that come before the words in a text such as "1 failed, 2 passed". */
function countsIn(text: string): TestCounts {
  const sum = (words: RegExp): number => sumOf(text, words)
  return {
    passed: sum(/(\d+) (?:pass|xpassed|flaky)/g),
    failed: sum(/(\d+) (?:fail|error|interrupted|timed out)/g),
    skipped: sum(/(\d+) (?:skip|pending|ignored|todo|xfailed|did not run)/g),
  }
}

function sumOf(text: string, pattern: RegExp): number {
  return text.matchAll(pattern).reduce((sum, [, count]) => sum + Number(count), 0)
}

/** For a text such as "Failed: 1, Passed: 2". */
const countAfter = (text: string, names: string): number => sumOf(text, new RegExp(`(?:${names})[:= ] *(\\d+)`, 'gi'))

const linesOf = (output: string, pattern: RegExp): string[] => output.match(pattern) ?? []

function wordsAfterNumbers(pattern: RegExp, broken?: RegExp): Runner['read'] {
  return (output) =>
    linesOf(output, pattern).map((text) => ({ counts: countsIn(text), isBroken: broken?.test(output) }))
}

function ofTotal(total: number, failed: number, skipped: number): Summary {
  return { counts: { passed: Math.max(0, total - failed - skipped), failed, skipped } }
}

/** Node and Mocha print each failure's stack after the summary, so `| tail` can leave only a stack. */
function orFailure(summaries: Summary[], stack: RegExp, output: string): Summary[] {
  return summaries.length === 0 && stack.test(output) ? [FAILED] : summaries
}

function node(output: string): Summary[] {
  const summaries = linesOf(output, /^(?:[#ℹ] pass \d+\n)?[#ℹ] fail \d+\n(?:[#ℹ] [a-z]+ \d+\n){0,3}/gm).map((text) => {
    const failed = countAfter(text, 'fail|cancelled')
    if (failed === 0 && !text.includes('pass')) return PASSED
    return { counts: { passed: countAfter(text, 'pass'), failed, skipped: countAfter(text, 'skipped|todo') } }
  })
  return orFailure(summaries, /^✖ failing tests:$|^ +at .*\(node:internal\/test_runner\//m, output)
}

function mocha(output: string): Summary[] {
  const summaries = linesOf(
    output,
    /^ *(?:\d+ passing \(\d+m?s?\)(?:\n +\d+ pending)?(?:\n +\d+ failing)?|\d+ failing)$/gm,
  )
  return orFailure(
    summaries.map((text) => ({ counts: countsIn(text) })),
    /^ +at Context\.<anonymous> \(/m,
    output,
  )
}

function unittest(output: string): Summary[] {
  return linesOf(output, /^Ran \d+ tests? in [\d.]+s\n\n(?:OK|FAILED).*/gm).map((text) =>
    ofTotal(countAfter(text, 'Ran'), countAfter(text, '(?<!expected )failures|errors'), countAfter(text, 'skipped')),
  )
}

/** Go prints one line for each package, and counts no tests. A bare `FAIL` ends the output of any run that failed. */
function go(output: string): Summary[] {
  const passed = linesOf(output, /^ok {2,}\t?\S+\s+(?:[\d.]+s|\(cached\))(?!.*no tests to run)/gm).length
  const failed = linesOf(output, /^FAIL\s+\S+\s+(?:[\d.]+s|\[(?:build|setup) failed\])$/gm).length
  const isBroken = /^--- FAIL: \w/m.test(output) || (/^FAIL$/m.test(output) && /^(?:ok {2}|\? {3})/m.test(output))
  return passed + failed > 0 || isBroken ? [{ counts: { passed, failed, skipped: 0 }, isBroken }] : []
}

function gotestsum(output: string): Summary[] {
  return linesOf(output, /^DONE (?:\d+ runs, )?\d+ tests?\b.* in [\dm.]+s$/gm).map((text) => {
    const { failed, skipped } = countsIn(text)
    return ofTotal(sumOf(text, /(\d+) tests?/g), failed, skipped)
  })
}

/** The line of each class has its time after the counts, so only a module's total matches. */
function maven(output: string, command: string): Summary[] {
  const totals = linesOf(
    output,
    /^(?:\[\w+\] )?Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(?:, Flakes.*)?$/gm,
  )
  if (totals.length > 0)
    return totals.map((text) =>
      ofTotal(countAfter(text, 'run'), countAfter(text, 'Failures|Errors'), countAfter(text, 'Skipped')),
    )
  if (/^\[ERROR\] .*There are test failures/m.test(output)) return [FAILED]
  const runsTests = /\bmvnw?\b.* (?:test|verify)\b/.test(command) && !/skipTests|test\.skip/.test(command)
  if (!runsTests) return []
  if (/^\[INFO\] BUILD FAILURE|^\[ERROR\] \[Help 1\]/m.test(output)) return [FAILED]
  // After a failure, lines of errors follow the time.
  return /^\[INFO\] BUILD SUCCESS/m.test(output) || /\] Finished at: .*\n\[INFO\] -+\s*$/.test(output) ? [PASSED] : []
}

/** Gradle counts tests only when some fail. */
function gradle(output: string, command: string): Summary[] {
  const totals = linesOf(output, /^\d+ tests? completed, \d+ failed.*/gm)
  if (totals.length > 0)
    return totals.map((text) => ofTotal(Number.parseInt(text, 10), countsIn(text).failed, countsIn(text).skipped))
  const verdict = /^BUILD (SUCCESSFUL|FAILED) in /m.exec(output)?.[1]
  const isAsked = /\bgradlew?\b.* (?<!-x )(?:\S*:)?(?:test|[a-z]\w*Test)(?!\S)/.test(command)
  const task = /^> Task \S*:(?:test|\w+Test)( FAILED| UP-TO-DATE| FROM-CACHE)?$/m.exec(output)
  if (verdict === 'SUCCESSFUL') return isAsked || task ? [PASSED] : []
  return verdict && (isAsked || task?.[1] === ' FAILED') ? [FAILED] : []
}

/** VSTest's one-line and long summaries, then those of the terminal logger and Microsoft.Testing.Platform. */
const DOTNET =
  /^(?:(?:Passed|Failed)! +- Failed:.*|Total tests: \d+(?:\n +\w+: \d+)+|Test summary: total:.*|Test run summary: .*(?:\n+ +\w+: \d+)+)/gm

function dotnet(output: string): Summary[] {
  return linesOf(output, DOTNET).map((text) => ({
    counts: {
      passed: countAfter(text, 'passed|succeeded'),
      failed: countAfter(text, 'failed'),
      skipped: countAfter(text, 'skipped'),
    },
  }))
}

const RUNNERS: Runner[] = [
  { name: 'Node', clues: ['fail', 'test_runner'], read: node },
  {
    name: 'Jest',
    clues: ['Tests:'],
    read: wordsAfterNumbers(/^Tests: +(?:\d+ \w+, )*\d+ total$/gm, /^Test Suites: +\d+ failed/m),
  },
  {
    name: 'Vitest',
    clues: ['Tests  '],
    read: wordsAfterNumbers(
      /^ *Tests {2}(?:\d+ [a-z ]+(?:\| \d+ [a-z ]+)*\(\d+\)|no tests)$/gm,
      /^ *(?:Test Files {2}\d+ failed|Errors {2}\d+ error)/m,
    ),
  },
  { name: 'Mocha', clues: [' passing', ' failing', 'Context.'], read: mocha },
  {
    name: 'Bun',
    clues: [' fail'],
    read: wordsAfterNumbers(/^ ?\d+ pass\n(?: ?\d+ (?:skip|todo|filtered out)\n)* ?\d+ fail$/gm),
  },
  {
    // Failures are listed first, so a pass counts only after the blank line that starts the summary.
    name: 'Playwright',
    clues: [' failed\n', ' flaky\n', ' interrupted\n', ' passed ('],
    read: wordsAfterNumbers(
      /^(?: *\d+ (?:failed|flaky|interrupted)\n(?: {4}\S.* › .*\n)+)+(?: *\d+ (?:skipped|did not run)\n)*(?: *\d+ passed \([\d.]+[msh]+\))?|(?<=\n\n)(?: *\d+ skipped\n)? *\d+ passed \([\d.]+[msh]+\)$/gm,
    ),
  },
  {
    name: 'pytest',
    clues: [' in '],
    read: wordsAfterNumbers(/^(?:=+ )?\d+ [a-z]+(?:, \d+ [a-z ]+)* in [\d.]+(?:s| seconds)(?: \([\d:]+\))?(?: =+)?$/gm),
  },
  { name: 'unittest', clues: ['Ran '], read: unittest },
  {
    name: 'nextest',
    clues: ['Summary ['],
    read: wordsAfterNumbers(/^ *Summary \[ *[\d.]+s\] [\d/]+ tests? run: .*/gm),
  },
  {
    name: 'cargo',
    clues: ['test result: '],
    read: wordsAfterNumbers(/^test result: (?:ok|FAILED)\. \d+ passed;.*/gm, /^error: (?:doc)?test failed, to rerun/m),
  },
  { name: 'gotestsum', clues: ['DONE '], read: gotestsum },
  { name: 'go', clues: ['ok  ', 'FAIL'], unit: 'package', read: go },
  { name: 'Maven', clues: ['Tests run', '[ERROR]', 'BUILD ', 'Finished at'], read: maven },
  { name: 'Gradle', clues: [' completed, ', 'BUILD '], read: gradle },
  { name: 'dotnet', clues: ['Failed:', 'Total tests', 'Test summary', 'Test run summary'], read: dotnet },
]

function runOf({ name, unit }: Runner, summaries: readonly Summary[]): TestRun | undefined {
  const sum = (key: keyof TestCounts): number => summaries.reduce((all, { counts }) => all + (counts?.[key] ?? 0), 0)
  const counts = { passed: sum('passed'), failed: sum('failed'), skipped: sum('skipped') }
  const passed = counts.failed === 0 && !summaries.some(({ isBroken }) => isBroken)
  // A run in which no test ran has not passed.
  if (passed && counts.passed === 0 && summaries.every((summary) => summary.counts)) return undefined
  const isCounted = passed ? counts.passed > 0 : counts.failed > 0
  return { runner: name, passed, counts: isCounted ? counts : null, ...(unit && { unit }) }
}

/** Joins the runs of one command or step. Counts in different units are not added up. */
export function joinTestRuns(runs: readonly TestRun[]): TestRun | undefined {
  const first = runs.find(({ passed }) => !passed) ?? runs[0]
  if (!first?.counts) return first
  const alike = runs.filter(({ unit }) => unit === first.unit)
  const sum = (key: keyof TestCounts): number => alike.reduce((all, { counts }) => all + (counts?.[key] ?? 0), 0)
  return { ...first, counts: { passed: sum('passed'), failed: sum('failed'), skipped: sum('skipped') } }
}

/** Some releases of Claude Code record the output of a command that failed twice over. */
function withoutRepeat(output: string): string {
  const text = output.replace(/^Exit code \d+\n/, '').trim()
  const middle = Math.floor(text.length / 2)
  const first = text.slice(0, middle).trim()
  return text.length < output.trim().length && first === text.slice(middle).trim() ? first : output
}

/** `command` is needed only for the runners that print no counts. */
export function testRunIn(output: string, command: string): TestRun | undefined {
  if (!MAY_HOLD_SUMMARY.test(output)) return undefined
  const plain = `${withoutRepeat(output)
    .replace(COLOUR, '')
    .replace(/\r+\n?/g, '\n')
    .replace(WORKSPACE_PREFIX, '')}\n`
  const candidates = RUNNERS.filter(({ clues }) => clues.some((clue) => plain.includes(clue)))
  const runs = candidates.flatMap((runner) => runOf(runner, runner.read(plain, command)) ?? [])
  // gotestsum repeats the lines of `go test`.
  return joinTestRuns(runs.filter(({ runner }) => runner !== 'go' || !runs.some((run) => run.runner === 'gotestsum')))
}
