import { ancestorsOf } from '../disk/observe.ts'
import { folded } from './names.ts'
import { block, type Step } from './step.ts'

/** One name is deleted and the other is written, and the plan tells them apart on disk. */
function isRename(a: Step, b: Step): boolean {
  const isToldApart = a.target !== b.target && a.contested?.includes(a.target) === true
  return isToldApart && (a.after.kind === 'missing' || b.after.kind === 'missing')
}

/** Blocks files that would land on one another, or where another needs a folder. */
export function refuseCollisions(steps: readonly Step[], onCaselessDisk: ReadonlySet<Step>): void {
  const keyOf = (step: Step, path: string): string => (onCaselessDisk.has(step) ? folded(path) : path)
  const byTarget = Map.groupBy(steps, (step) => keyOf(step, step.target))
  for (const step of steps) {
    const twin = byTarget.get(keyOf(step, step.target))?.find((other) => other !== step && !isRename(step, other))
    if (twin) block(step, `On this disk, this path is the same file as ${twin.path}.`)
    if (step.after.kind === 'missing') continue
    for (const folder of ancestorsOf(step.target)) {
      const file = byTarget.get(keyOf(step, folder))?.find(({ after }) => after.kind !== 'missing')
      if (!file) continue
      const refusal = `${file.path} cannot be both a file and the folder of ${step.path}.`
      block(step, refusal)
      block(file, refusal)
    }
  }
}
