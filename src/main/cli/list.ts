import { formatTime, NO_PROJECT } from '../../shared/format.ts'
import { flatten, nest } from '../../shared/nesting.ts'
import { oneLine } from '../history/labels.ts'
import type { Library } from '../library/library.ts'
import { type CommonOptions, loadPlaces } from './context.ts'
import { statusPart } from './readable.ts'
import { print, printJson } from './terminal.ts'

const SHORTEST_TITLE = 30

/** Cut to what is left of a terminal's line after `before`. */
function fitted(title: string, before: string): string {
  const { columns } = process.stdout
  return columns ? oneLine(title, Math.max(SHORTEST_TITLE, columns - before.length)) : title
}

export async function list(library: Library, options: CommonOptions): Promise<void> {
  await loadPlaces(library, options)
  await library.summarize()
  const entries = library.entries()
  if (options.json) return printJson(entries.map(({ key: _key, places: _places, ...summary }) => summary))

  for (const [project, histories] of nest(entries)) {
    await print(['bold', project ?? NO_PROJECT])
    for (const { entry, depth } of flatten(histories)) {
      const time = entry.updatedAt === null ? '' : formatTime(entry.updatedAt).slice(0, -3)
      const indent = depth > 0 ? `${'  '.repeat(depth - 1)}└ ` : ''
      const status = statusPart(entry.status, 12)
      const [facts, id] = [`${time.padEnd(17)} ${entry.source.padEnd(12)}`, `${indent}${entry.id}  `]
      await print('  ', status, ['dim', facts], id, ['cyan', fitted(entry.title, `  ${status[1]}${facts}${id}`)])
    }
  }
}
