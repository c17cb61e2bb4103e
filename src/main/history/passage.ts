// The searchable text of one fact.
import type { Block } from '../../shared/model.ts'
import { searchableText } from '../../shared/searchable.ts'
import { isCall } from './builder/entry.ts'
import { nodeKindOf } from './builder/group.ts'
import { withResult } from './calls.ts'
import type { Fact, Part } from './facts.ts'
import type { Passage } from './history.ts'
import { labelled, typedIn } from './message-labels.ts'

function blockOf(part: Part): Block {
  if (part.type === 'call' || part.type === 'action') return part.block
  return part.type === 'result' ? withResult(undefined, part) : part
}

function typedOf({ kind, label, parts, traits }: Fact): string | undefined {
  if (traits?.inline || traits?.fromAgent) return undefined
  return kind === 'prompt' ? typedIn(parts) : kind === 'command' ? label : undefined
}

export function passageOf(fact: Fact): Passage | null {
  const { id, time, parts } = fact
  const { kind, label } = labelled(fact)
  const content = searchableText(parts.map(blockOf))
  const labels = [label, ...parts.filter(isCall).map((call) => call.label)]
  const text = [content, ...labels.filter((each) => !content.startsWith(each))].filter(Boolean).join('\n')
  return text
    ? { node: id, kind: kind === 'results' ? 'step' : nodeKindOf(kind), time, text, typed: typedOf(fact) }
    : null
}
