// The labels of the rows in the single graph.
import { LRUCache } from 'lru-cache'
import { oneLine } from '../../history/labels.ts'
import { toText } from '../../io/files.ts'
import { arr, str } from '../../storage/shape.ts'
import { describeChange, listOf } from './change-label.ts'
import { type Container, readObject } from './container.ts'
import { type Element, elementsOf } from './elements.ts'
import type { Revision } from './manifest.ts'

/** How much is read to label one history. Past that, a label has only the operation and the `affected` ids. */
const BUDGET = { snapshots: 2000, bytes: 8 * 1024 * 1024 }

const PLAIN_EDIT = 'tx.apply'
const OPERATIONS = new Map([
  [PLAIN_EDIT, 'Edit'],
  ['document.new', 'New document'],
  ['document.attach', 'First snapshot'],
  ['theme.apply', 'Theme'],
  ['library.add', 'Library item'],
  ['asset.import', 'Asset import'],
  ['workspace.promote', 'Promoted candidate'],
  ['restore', 'Restore'],
  ['external', 'Outside edit'],
  ['named', 'Named version'],
])

export class EditLabels {
  readonly #container: Container
  readonly #parsed = new LRUCache<string, Map<string, Element>>({ max: 8 })
  readonly #left = { ...BUDGET }

  constructor(container: Container) {
    this.#container = container
  }

  /** `before` is the snapshot of the row's parent. Ask for the newest rows first, because the budget can run out. */
  of({ record: { value }, snapshot }: Revision, before: string | undefined): string {
    const kind = str(value.op_kind) ?? PLAIN_EDIT
    const operation = str(value.action_id) ?? OPERATIONS.get(kind) ?? kind
    const affected = arr(value.affected).flatMap((id) => str(id) ?? [])
    const earlier = before === snapshot ? null : this.#elementsAt(before)
    const later = earlier && this.#elementsAt(snapshot)
    const change = earlier && later && describeChange(earlier, later, affected)
    if (change) return oneLine(operation === OPERATIONS.get(PLAIN_EDIT) ? change : `${operation}: ${change}`)
    if (affected.length > 0) return oneLine(`${operation}: ${listOf(affected)}`)
    return operation === OPERATIONS.get(kind) ? operation : oneLine(operation)
  }

  /** Null for a snapshot that cannot be read. Opening the row, or verifying the history, reports why. */
  #elementsAt(hash: string | undefined): Map<string, Element> | null {
    if (hash === undefined || this.#container.form === 'manifest') return null
    const known = this.#parsed.get(hash)
    if (known) return known
    if (this.#left.snapshots-- <= 0 || this.#left.bytes < 0) return null
    try {
      const bytes = readObject(this.#container, hash)
      this.#left.bytes -= bytes.length
      if (this.#left.bytes < 0) return null
      const elements = elementsOf(toText(bytes))
      this.#parsed.set(hash, elements)
      return elements
    } catch {
      return null
    }
  }
}
