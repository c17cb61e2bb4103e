import type { LogEntry } from '../../shared/file-log.ts'
import { formatTime } from '../../shared/format.ts'
import type { LibraryEntry } from '../../shared/library.ts'
import type { Engine } from '../engine/engine.ts'
import { quoted } from '../engine/text.ts'
import type { CommonOptions } from './options.ts'
import { diffLines } from './shared-output.ts'
import { print, printJson, warn } from './terminal.ts'

const CHANGE_STYLES = { added: 'green', modified: 'yellow', deleted: 'red' } as const

export interface LogOptions extends CommonOptions {
  patch?: boolean
  limit?: number
}

async function printEntry(entry: LogEntry, history: LibraryEntry, asked: string): Promise<void> {
  const { time, change, unsure, file, node, label, prompt } = entry
  await print(
    ['dim', `${time === null ? 'at an unknown time ' : formatTime(time)}  `],
    [CHANGE_STYLES[change], unsure ? 'possibly modified' : change],
    ['bold', file === asked ? '' : `  ${file}`],
  )
  await print('  ', ['cyan', `${history.id} ${node}`], ['dim', `  ${history.source}  ${quoted(history.title)}`])
  if (prompt) await print(['dim', '  › '], prompt.label)
  await print(['dim', `  ${label}`])
}

export async function log(engine: Engine, name: string, options: LogOptions): Promise<void> {
  const { path, entries: all, histories, failures } = await engine.log(name, options.in)
  const entries = all.slice(0, options.limit)
  const changesOf = options.patch ? engine.changesInLog() : undefined
  const rows: object[] = []
  for (const entry of entries) {
    const { key, prompt, ...fields } = entry
    const history = histories.get(key) as LibraryEntry
    const changes = await changesOf?.(entry)
    if (options.json) {
      const asked = { prompt: prompt?.label ?? null, promptNode: prompt?.node ?? null }
      rows.push({ history: history.id, source: history.source, ...fields, ...asked, ...changes })
      continue
    }
    await printEntry(entry, history, path)
    for (const line of changes?.diff ? diffLines(changes.diff) : []) await print('    ', line)
    for (const { label, lines } of changes?.calls ?? []) {
      await print(['dim', `    ${label}${lines ? ' (recorded edit):' : ' has no recorded diff.'}`])
      for (const line of diffLines({ type: 'text', lines: lines ?? [] })) await print('    ', line)
    }
    await print()
  }
  if (options.json) await printJson(rows)
  else if (entries.length === 0) warn(`No history is known to have changed ${path}.`)
  for (const failure of failures) warn(failure)
}
