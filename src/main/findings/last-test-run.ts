// `tests-failing` and `tests-stale`: the last test run failed, or source files changed after it.
import type { Finding } from '../../shared/findings.ts'
import { describeTestRun } from '../../shared/test-runs.ts'
import { joinTestRuns } from '../../shared/test-summaries.ts'
import type { AuthoredPair } from '../files/authors/authors.ts'
import { gitArguments, isMeantToTest } from './commands.ts'
import { isInProject, isSource } from './file-kinds.ts'
import { agentsLinesOf, hasAgentsPart, listed, nodesChanging, type Run, textsOf } from './run.ts'
import type { Step } from './steps.ts'

const TRAILING_COMMENT = /\s(?:\/\/|# )[^'"`]{0,300}$/
const COMMENT = /^\s*(?:\/\/|#(?![[!]|include|define|if)|\/?\*(?:\s|\*|\/|$))/

/** False for a change of comments or layout alone. */
async function changesCode(pair: AuthoredPair): Promise<boolean> {
  if (pair.change === 'deleted') return pair.exists.before
  const lines = await agentsLinesOf(pair)
  const codeOf = (type: 'added' | 'removed'): string =>
    textsOf(lines, type)
      .map((line) => (COMMENT.test(line) ? '' : line.replace(TRAILING_COMMENT, '')))
      .join('')
      .replace(/[\s,;'"]/g, '')
  const isUnstated = lines.length === 0 && pair.unknown !== null && pair.calls().some(({ isCertain }) => isCertain)
  return isUnstated || codeOf('added') !== codeOf('removed')
}

/** Tests that run between `git stash` and its `pop` test the code from before the agent's work. */
function withoutStashed(steps: readonly Step[]): Step[] {
  const stashed = new Set<Step>()
  let start: number | undefined
  for (const [index, { commands }] of steps.entries()) {
    for (const [action = 'push'] of commands.flatMap((command) => gitArguments(command, /^stash$/))) {
      if (action === 'push' || action.startsWith('-')) start = index
      if (start === undefined || (action !== 'pop' && action !== 'apply')) continue
      for (const step of steps.slice(start, Math.max(index, start + 1))) stashed.add(step)
      start = undefined
    }
  }
  return steps.filter((step) => !stashed.has(step))
}

export async function lastTestRunFindings(run: Run): Promise<Finding[]> {
  const steps = withoutStashed(run.steps.all.filter(({ isAbandoned }) => !isAbandoned))
  const index = steps.findLastIndex(({ commands }) => commands.some(({ tests }) => tests))
  const step = steps[index]
  const tests = step && joinTestRuns(step.commands.flatMap(({ tests }) => tests ?? []))
  if (!step || !tests) return []
  const tested = new Set(steps.flatMap(({ commands }) => commands.flatMap(({ text, tests }) => (tests && text) || [])))
  const mayHaveTested = steps
    .slice(index + 1)
    .some(
      ({ node, commands }) =>
        run.steps.withLostSubagents.has(node) ||
        commands.some((command) => command.hasRun && (tested.has(command.text) || isMeantToTest(command))),
    )
  if (mayHaveTested) return []

  const { node } = step
  if (!tests.passed) {
    const text = `The last test run failed (${describeTestRun(tests)}).`
    return [{ id: `tests-failing ${node}`, kind: 'tests-failing', node, text, paths: [], action: 'show' }]
  }
  // A subagent's run can come long after the step that started it.
  const since = steps.slice(0, index + 1).findLast(({ isSubagents }) => !isSubagents)?.node ?? node
  const changed: AuthoredPair[] = []
  for (const pair of (await run.files.changes([since, 'after'], 'end')).files)
    if (isInProject(pair.path) && isSource(pair.path) && hasAgentsPart(pair) && (await changesCode(pair)))
      changed.push(pair)
  if (changed.length === 0) return []
  const paths = changed.map(({ path }) => path)
  const changing = new Set(changed.flatMap((pair) => nodesChanging(pair, run)))
  const first = steps.slice(index + 1).find((later) => changing.has(later.node))?.node ?? node
  const text = `${listed(paths)} changed after the last test run.`
  return [{ id: `tests-stale ${node}`, kind: 'tests-stale', node: first, text, paths, action: 'show' }]
}
