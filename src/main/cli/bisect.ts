import { join } from 'shlex'
import type { BisectProgress, BisectRange } from '../../shared/bisecting.ts'
import { counted } from '../../shared/format.ts'
import type { Engine } from '../engine/engine.ts'
import { escapeControls, quoted } from '../engine/text.ts'
import { changes } from './files.ts'
import type { ApplyOptions } from './options.ts'
import { withProgress } from './progress.ts'
import { print, printJson, requireConsent, warn } from './terminal.ts'

export async function bisect(
  engine: Engine,
  id: string,
  command: string[],
  options: ApplyOptions & BisectRange & { project?: string },
): Promise<void> {
  const opened = await engine.open(id, options.in)
  const { plan, run } = await (await engine.retrying()).planBisect(opened, options, options.project)
  const line = escapeControls(command.length > 1 ? join(command) : (command[0] ?? ''))
  warn(`From ${quoted(plan.good.label)} to ${quoted(plan.bad.label)}: ${counted(plan.steps, 'step')} to search.`)
  for (const warning of plan.warnings) warn(warning)
  if (!options.yes) warn(`The command also runs the code that the agent wrote: ${line}`)
  await requireConsent(options, `Run it about ${plan.runs} times, in a scratch folder?`)

  let shown = 0
  function onProgress({ doing, tested }: Pick<BisectProgress, 'tested'> & { doing?: string }): void {
    for (const { verdict, node, label } of tested.slice(shown)) warn(`  ${verdict.padEnd(8)}${node}  ${quoted(label)}`)
    shown = tested.length
    if (doing && process.stderr.isTTY) warn(`${doing}…`)
  }
  const result = await withProgress('', ({ signal }) => run(command, { signal, onProgress }))
  onProgress(result)
  for (const warning of result.warnings) warn(warning)
  if (options.json) return printJson(result)

  const { firstBad, label, paths, isBeforeStep } = result
  if (isBeforeStep) {
    await print(['bold', `The command began to fail just before ${firstBad} ${quoted(label)}.`])
    return print(`No step is known to have made that change, to ${paths.join(', ')}.`)
  }
  await print(['bold', `The first bad step is ${firstBad} ${quoted(label)}.`])
  await print(`It changed ${paths.join(', ')}.`)
  await changes(engine, id, firstBad, { in: options.in })
  await print(`To revert it, run: ${join(['backtrail', 'revert', opened.entry.id, firstBad])}`)
}
