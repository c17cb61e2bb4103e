// Types and helpers shared by the sections of a document's graph: journal, versions, candidates, runs and previews.
import type { HistoryNode, Mark, NodeBody } from '../../../shared/model.ts'
import { oneLine } from '../../history/labels.ts'
import type { Container } from './container.ts'
import type { LogRecord } from './logs.ts'

/** A node, with the records and the snapshot that it was built from. */
export interface Item {
  node: HistoryNode
  records: LogRecord[]
  /** The hash of the document at this node. */
  snapshot: string | undefined
  /** The hash of a render. */
  image?: string
  body(): NodeBody
}

export interface Context {
  container: Container
  /** Returns a unique node id for a record's id: the id itself the first time, then `v4#2` and so on. */
  claim(id: string): string
}

export function contextFor(container: Container): Context {
  const holders = new Map<string, number>()
  const claim = (id: string): string => {
    const count = (holders.get(id) ?? 0) + 1
    holders.set(id, count)
    return count === 1 ? id : claim(`${id}#${count}`)
  }
  return { container, claim }
}

export function addMark(node: HistoryNode, kind: Mark['kind'], text: string): void {
  node.marks = [...(node.marks ?? []), { kind, text: oneLine(text, 60) }]
}

export function labelOf(...parts: (string | undefined)[]): string {
  return oneLine(parts.filter(Boolean).join(' · '))
}

export function report({ container }: Context, { file, line }: LogRecord, node: string, message: string): void {
  container.problems.push({ file, line, message, node })
}
