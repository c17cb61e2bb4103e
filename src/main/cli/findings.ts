// The findings and test runs that `show` prints.
import { FINDING_NAMES, type Finding } from '../../shared/findings.ts'
import type { HistoryNode, TestRun } from '../../shared/model.ts'
import { describeTestRun, testsOf } from '../../shared/test-runs.ts'
import { type Part, print } from './terminal.ts'

export function testRunsIn(nodes: readonly HistoryNode[]): (TestRun & { node: string })[] {
  return nodes.flatMap(({ id, tools = [] }) => tools.flatMap(({ tests }) => (tests ? { node: id, ...tests } : [])))
}

export function testsPart(node: HistoryNode): Part {
  const tests = testsOf(node)
  return tests ? [tests.passed ? 'green' : 'red', ` [${describeTestRun(tests)}]`] : ''
}

export async function printFindings(findings: readonly Finding[], shorten: (id: string) => string): Promise<void> {
  if (findings.length > 0) await print()
  for (const { kind, text, node } of findings)
    await print(['yellow', `${FINDING_NAMES[kind]}: `], text, ['cyan', `  ${shorten(node)}`])
}
