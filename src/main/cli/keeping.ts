import { Refusal } from '../../shared/errors.ts'
import { counted, formatBytes } from '../../shared/format.ts'
import { describeForgetting, describeKeeping } from '../../shared/keeping.ts'
import type { Engine } from '../engine/engine.ts'
import type { ApplyOptions, CommonOptions } from './options.ts'
import { withProgress } from './progress.ts'
import { previewAndApply } from './restoring.ts'
import { print, printJson, requireConsent, warn } from './terminal.ts'

const MOST_LISTED = 10

const AUTO = {
  on: 'Histories are now kept automatically: as they change while the window is open, and after each turn if the recorder is on.',
  off: 'Histories are no longer kept automatically. Existing copies are not deleted.',
}

export async function keep(
  engine: Engine,
  id: string | undefined,
  options: CommonOptions & { auto?: keyof typeof AUTO },
): Promise<void> {
  const keeping = await engine.keeping()
  if (options.auto) {
    keeping.setAuto(options.auto === 'on')
    if (options.json) return printJson(keeping.settings())
    await print(AUTO[options.auto])
    if (options.auto === 'on') await print(['dim', 'Run `backtrail keep` to copy the existing histories now.'])
    return
  }
  const result = await withProgress('Keeping', (watch) => keeping.keep(id, options.in, watch))
  if (options.json) await printJson(result)
  else for (const line of describeKeeping(result)) await print(line)
  for (const failure of result.failures) warn(`${failure.id}: ${failure.message}`)
  const failed = new Set(result.failures.map((failure) => failure.id)).size
  if (failed > 0) throw new Refusal(`${counted(failed, 'history', 'histories')} could not be copied completely.`)
}

export async function putBack(engine: Engine, id: string, options: ApplyOptions): Promise<void> {
  await previewAndApply(await (await engine.keeping()).planPutBack(id, options.in), options)
}

export async function forget(engine: Engine, id: string, options: ApplyOptions): Promise<void> {
  const { plan, apply } = await (await engine.keeping()).planForget(id, options.in)
  const say = options.json ? warn : print
  if (options.json) await printJson(plan)
  for (const line of describeForgetting(plan)) await say(line)
  if (options.dryRun) return say('This was a dry run. Nothing was removed.')
  await requireConsent(options, `Forget ${plan.histories[0]}?`)
  await apply()
  await say(`Forgot ${plan.histories[0]}.`)
}

export async function storage(engine: Engine, options: CommonOptions): Promise<void> {
  const { kept, ...rest } = await (await engine.keeping()).storage()
  if (options.json) return printJson({ ...rest, kept: kept.map(({ key: _key, ...history }) => history) })
  const size = (bytes: number): string => `${formatBytes(bytes).padStart(11)}  `
  await print(['bold', rest.folder])
  for (const { name, about, bytes } of rest.parts) await print(size(bytes), name.padEnd(19), ['dim', about])
  if (kept.length > 0) await print(['bold', `The largest of ${counted(kept.length, 'kept history', 'kept histories')}`])
  for (const { id, title, bytes, isOnlyCopy } of kept.slice(0, MOST_LISTED))
    await print(size(bytes), `${id}  ${isOnlyCopy ? '[only copy] ' : ''}`, ['cyan', title])
}
