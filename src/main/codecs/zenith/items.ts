// What the groups of a document's graph have in common.
import type { HistoryNode, Mark, NodeBody } from '../../../shared/model.ts'
import { oneLine } from '../../history/labels.ts'
import type { Container } from './container.ts'
import type { LogRecord } from './logs.ts'

/** A node with what stands behind it. */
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
  /** A node id for a record's id: itself the first time, then `v4#2` and so on. */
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
