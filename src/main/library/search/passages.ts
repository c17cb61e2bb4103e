import { searchableText } from '../../../shared/searchable.ts'
import type { HistoryRef, Passage } from '../../codecs/codec.ts'
import { codecOf } from '../../codecs/index.ts'

/** For a source that is searched through its graph: one passage a node. */
export async function* passagesOf(ref: HistoryRef): AsyncGenerator<Passage> {
  const history = await codecOf(ref).open(ref)
  for (const { id, kind, time, label, marks = [] } of history.graph.nodes) {
    const { blocks, fields } = await history.body(id)
    const texts = [searchableText(blocks), label, ...marks.map(({ text }) => text), ...fields.map(({ value }) => value)]
    yield { node: id, kind, time, text: texts.join('\n') }
  }
}
