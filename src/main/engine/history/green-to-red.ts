// Finds where the tests went from passing to failing, on the way to a run that failed.
import { testsOf } from '../../../shared/test-runs.ts'
import type { GreenToRed } from '../../../shared/views.ts'
import type { Branch } from './branch.ts'

/** `position` is that of the failed run. Null if the same runner never passed before it. */
export function greenToRed({ nodes, leaf }: Branch, position: number): GreenToRed | null {
  const failed = nodes[position] && testsOf(nodes[position])
  if (failed?.passed !== false) return null
  let red = position
  for (let at = position - 1; at >= 0; at--) {
    const node = nodes[at]
    const tests = node && testsOf(node)
    if (!node || tests?.runner !== failed.runner) continue
    if (tests.passed)
      return { green: node.id, red: nodes[red]?.id as string, range: { leaf: leaf.id, from: at + 1, to: red } }
    red = at
  }
  return null
}
