import { formatTime, NO_PROJECT } from '../../shared/format.ts'
import type { LibraryEntry } from '../../shared/library.ts'
import { flatten, nest } from '../../shared/nesting.ts'
import type { Engine } from '../engine/engine.ts'
import { titleAfter } from '../engine/text.ts'
import type { CommonOptions } from './options.ts'
import { statusPart } from './shared-output.ts'
import { print, printJson, warn } from './terminal.ts'

async function printEntries(entries: LibraryEntry[]): Promise<void> {
  for (const [project, histories] of nest(entries, true)) {
    await print(['bold', project ?? NO_PROJECT])
    for (const { entry, depth } of flatten(histories)) {
      const time = entry.updatedAt === null ? '' : formatTime(entry.updatedAt).slice(0, -3)
      const indent = depth > 0 ? `${'  '.repeat(depth - 1)}└ ` : ''
      const status = statusPart(entry.status, 12)
      const facts = `${time.padEnd(17)} ${entry.source.padEnd(12)}`
      const id = `${indent}${entry.id}  ${entry.waitingFor ? `[waiting: ${entry.waitingFor}${entry.terminal ? `, in ${entry.terminal}` : ''}] ` : ''}${entry.starred ? '★ ' : ''}${entry.attemptOf ? '[new attempt] ' : ''}${entry.kept ? '[kept] ' : entry.bundle ? '[bundle] ' : ''}`
      const title = titleAfter(`  ${status[1]}${facts}${id}`, entry.title, process.stdout.columns)
      await print('  ', status, ['dim', facts], id, ['cyan', title])
    }
  }
}

export async function list(engine: Engine, options: CommonOptions): Promise<void> {
  const entries = await engine.list(options.in)
  if (options.json) await printJson(entries.map(({ key: _key, places: _places, ...summary }) => summary))
  else await printEntries(entries)
  for (const fault of await engine.recorderFaults()) warn(fault)
}
