import { stripVTControlCharacters } from 'node:util'
import { searchableText } from '../../../shared/searchable.ts'
import { codecOf } from '../../codecs/index.ts'
import type { HistoryRef, Passage } from '../../history/history.ts'
import { typedIn } from '../../history/message-labels.ts'

/** Strips terminal colour codes. The window does not show them as text, so a match may span one. */
export function withoutColours(text: string): string {
  return text.includes('\x1b') ? stripVTControlCharacters(text) : text
}

/** Yields one passage for each node, for a source that can only be searched by opening its graph. */
export async function* passagesOf(ref: HistoryRef): AsyncGenerator<Passage> {
  const history = await codecOf(ref).open(ref)
  for (const { id, kind, time, label, marks = [] } of history.graph.nodes) {
    const { blocks, fields } = await history.body(id)
    const texts = [searchableText(blocks), label, ...marks.map(({ text }) => text), ...fields.map(({ value }) => value)]
    yield { node: id, kind, time, text: texts.join('\n'), typed: kind === 'prompt' ? typedIn(blocks) : undefined }
  }
}
