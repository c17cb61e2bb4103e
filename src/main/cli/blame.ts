import { Refusal } from '../../shared/errors.ts'
import type { BlamedStep } from '../../shared/file-blame.ts'
import { counted, formatTime } from '../../shared/format.ts'
import type { LibraryEntry } from '../../shared/library.ts'
import type { Engine } from '../engine/engine.ts'
import { quoted } from '../engine/text.ts'
import type { CommonOptions } from './options.ts'
import { exitWhenStdoutCloses, print, printJson, warn } from './terminal.ts'

async function printStep(step: BlamedStep | undefined, history: LibraryEntry | undefined): Promise<void> {
  if (!step || !history) return print(['dim', 'No history is known to have written:'])
  const time = step.time === null ? '' : `${formatTime(step.time)}  `
  await print(['cyan', `${history.id} ${step.node}`], ['dim', `  ${time}${history.source}  ${quoted(history.title)}`])
  if (step.prompt) await print(['dim', '› '], ['bold', step.prompt.label])
}

export async function blame(engine: Engine, name: string, options: CommonOptions): Promise<void> {
  exitWhenStdoutCloses()
  const { path, lines, steps, line: only, histories, failures } = await engine.blame(name, options.in)
  if (only !== undefined && (only < 1 || only > lines.length))
    throw new Refusal(`${path} has ${counted(lines.length, 'line')}, so there is no line ${only}.`)
  const rows = lines
    .map(({ text, step: index }, row) => {
      const step = steps[index ?? -1]
      return { line: row + 1, text, step, history: step && histories.get(step.key) }
    })
    .filter(({ line }) => line === (only ?? line))

  if (options.json) {
    await printJson(
      rows.map(({ line, text, step, history }) => ({
        line,
        text,
        history: history?.id ?? null,
        source: history?.source ?? null,
        node: step?.node ?? null,
        prompt: step?.prompt?.label ?? null,
        promptNode: step?.prompt?.node ?? null,
        time: step?.time ?? null,
      })),
    )
  }
  for (const [index, { line, text, step, history }] of options.json ? [] : rows.entries()) {
    if (index === 0 || step !== rows[index - 1]?.step) {
      if (index > 0) await print()
      await printStep(step, history)
    }
    await print(['dim', `  ${String(line).padStart(String(lines.length).length)}  `], text)
  }
  for (const failure of failures) warn(failure)
}
