// Which tool calls ran tests, and how such a run is worded.
import { counted } from './format.ts'
import type { HistoryNode, TestRun, ToolBlock } from './model.ts'
import { joinTestRuns, testRunIn } from './test-summaries.ts'

/** Tools that return more output of a command that is still running, or that ran in the background. */
const POLLS = /^(?:BashOutput|TaskOutput|write_stdin|read_bash|read_background_output)$/
/** The patterns for commands take quadratic time at worst. */
const LONGEST_READ = 4000
const QUOTED = /"(?:[^"\\]|\\.)*"|'[^']*'/g
const VIEWER =
  /^(?:(?:cd|cat|bat|sed|awk|nl|head|tail|less|grep|rg|jq|echo|printf|ls|find|wc|sort|uniq|cut|sleep|true|gh|curl)(?:\s|$)|git (?!commit|push)|#|$)/
/** A runner's output is often saved there and then read by a second command. */
const SCRATCH_LOG = /\/te?mp\/|\.output\b/i

/** `cat old.log` and `git show` can print a summary, but they run no tests. */
function onlyViews(command: string): boolean {
  if (command.length > LONGEST_READ) return false
  const programs = command.replace(QUOTED, '""').split(/&&|[;|\n]/)
  return (
    programs.every((program) => VIEWER.test(program.trim())) && (!SCRATCH_LOG.test(command) || /\bgh /.test(command))
  )
}

export type CallHead = Pick<ToolBlock, 'name' | 'command'>

export function mayRunTests({ name, command }: CallHead): boolean {
  return command === undefined ? POLLS.test(name) : !onlyViews(command)
}

export function wholeOutputOf({ output, stderr = '' }: Pick<ToolBlock, 'output' | 'stderr'>): string {
  return output?.includes(stderr.trim()) ? output : [output, stderr].filter(Boolean).join('\n')
}

/** The exit status is ignored, because `npm test | tail` exits with 0 whatever the tests did. */
export function testRunOf(call: CallHead & Pick<ToolBlock, 'output' | 'stderr'>): TestRun | undefined {
  return mayRunTests(call) ? testRunIn(wholeOutputOf(call), call.command?.slice(0, LONGEST_READ) ?? '') : undefined
}

/** The run of a step, whose calls may have run several. */
export function testsOf({ tools }: Pick<HistoryNode, 'tools'>): TestRun | undefined {
  return tools && joinTestRuns(tools.flatMap(({ tests }) => tests ?? []))
}

/** "2 failed" or "12 passed". */
export function briefTestRun({ passed, counts, unit }: TestRun): string {
  const verdict = passed ? 'passed' : 'failed'
  if (!counts) return `tests ${verdict}`
  return `${unit ? counted(counts[verdict], unit) : counts[verdict].toLocaleString('en-US')} ${verdict}`
}

/** "Jest: 2 failed, 10 passed, 1 skipped" */
export function describeTestRun(run: TestRun): string {
  const others = run.passed ? (['skipped'] as const) : (['passed', 'skipped'] as const)
  const more = others.flatMap((key) => (run.counts?.[key] ? `${run.counts[key].toLocaleString('en-US')} ${key}` : []))
  return `${run.runner}: ${[briefTestRun(run), ...more].join(', ')}`
}
