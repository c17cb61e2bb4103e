// The files that a transcript's calls changed, without opening its history. It reads the same file events as the file
// history does, and tests hold the two equal.
import type { Editing, FileEdit } from '../../../history/digest/digest.ts'
import { labelled } from '../../../history/message-labels.ts'
import { projectPath } from '../../../history/paths.ts'
import { toolLabel } from '../../../history/tools.ts'
import { type Json, obj, str, timeOf } from '../../../storage/shape.ts'
import { factOf } from '../facts.ts'
import { eventsOfCall, pathOf, type ToolCall } from '../files/calls.ts'
import { EDITING_TOOLS } from '../files/edits.ts'
import { type Exchange, exchangeOf } from '../files/exchange.ts'
import { wasDeclined } from '../parts.ts'
import { contentOf } from '../record.ts'
import { type Effect, effectsOf } from './effects.ts'
import type { Step } from './steps.ts'
import { writingsIn } from './writings.ts'

/** A call that was cut off waits for ever. */
const MOST_WAITING = 100

interface Waiting extends ToolCall, Pick<FileEdit, 'node' | 'call' | 'prompt'> {}

export interface EditsMemo {
  waiting: [id: string, call: Waiting][]
  /** Of the conversation, and of an agent whose records lie in it. */
  prompts: { own: FileEdit['prompt']; inline: FileEdit['prompt'] }
  cwd: string | null
  lastNode: string
  /** Whether each file that a call has named was last known to exist. */
  files: [path: string, exists: boolean][]
}

export class Edits {
  readonly #editing: Editing
  readonly #isAgent: boolean
  readonly #waiting: Map<string, Waiting>
  readonly #prompts: EditsMemo['prompts']
  readonly #files: Map<string, boolean>
  #cwd: string | null
  #lastNode: string

  constructor(editing: Editing, isAgent: boolean, memo?: EditsMemo) {
    this.#editing = editing
    this.#isAgent = isAgent
    this.#waiting = new Map(memo?.waiting)
    this.#prompts = memo?.prompts ?? { own: null, inline: null }
    this.#files = new Map(memo?.files)
    this.#cwd = memo?.cwd ?? null
    this.#lastNode = memo?.lastNode ?? ''
  }

  memo(): EditsMemo {
    const waiting = [...this.#waiting].slice(-MOST_WAITING)
    return { waiting, prompts: this.#prompts, cwd: this.#cwd, lastNode: this.#lastNode, files: [...this.#files] }
  }

  /** Whether a record whose first result is that of `id` is worth parsing. It may hold all of its step's. */
  mayAwait(id: string): boolean {
    return this.#waiting.has(id) || this.#waiting.values().some(({ node }) => node === this.#lastNode)
  }

  take(record: Json, step: Step | undefined): void {
    const cwd = str(record.cwd) ?? this.#cwd
    const whose = record.isSidechain === true && !this.#isAgent && record.agentId === undefined ? 'inline' : 'own'
    const blocks = contentOf(record)
    const results = blocks.filter(({ type }) => type === 'tool_result')
    this.#editing.root ??= cwd
    if (step) this.#begin(blocks, step, cwd, this.#prompts[whose])
    else if (results.length > 0) for (const block of results) this.#answer(block, record, cwd)
    else if (record.type === 'user') {
      const fact = factOf(record, this.#isAgent)
      const shown = fact && labelled(fact)
      const asks = shown?.kind === 'prompt' || (shown?.kind === 'command' && shown.traits?.asks)
      if (fact && asks) this.#prompts[whose] = { node: fact.id, label: shown.label || '(empty)' }
    }
    this.#cwd = cwd
  }

  #begin(blocks: readonly Json[], { node, call }: Step, cwd: string | null, prompt: FileEdit['prompt']): void {
    this.#lastNode = node
    for (const block of blocks) {
      const id = str(block.id)
      const name = str(block.name) ?? ''
      const read = block.type === 'tool_use' && name === 'Read' && pathOf({ name, input: obj(block.input), cwd })
      // The result of a read is not parsed, since reads are most of a transcript.
      if (read && !this.#files.has(read)) this.#files.set(read, true)
      if (block.type === 'tool_use' && id !== undefined && (name === 'Bash' || EDITING_TOOLS.has(name)))
        this.#waiting.set(id, { name, input: obj(block.input), cwd, node, call, prompt })
    }
  }

  /** Removing a folder deletes the known files in it, and writing a file that was deleted adds it. */
  #withKnownFiles(effect: Effect): Effect[] {
    const { path, change, unsure, mayBeFolder } = effect
    if (unsure) {
      if (this.#files.get(path) === false) this.#files.set(path, true)
      return [effect]
    }
    if (change === 'deleted' && this.#files.get(path) === false) return []
    const isAdded = change === 'modified' && this.#files.get(path) === false
    const isFolder = change === 'deleted' && mayBeFolder
    const inside = isFolder ? [...this.#files].filter(([file, exists]) => exists && file.startsWith(`${path}/`)) : []
    const own = [
      isAdded ? { ...effect, change: 'added' as const } : effect,
      ...inside.map(([file]) => ({ path: file, change })),
    ]
    for (const each of own) this.#files.set(each.path, change !== 'deleted')
    return own
  }

  #answer(block: Json, record: Json, cwd: string | null): void {
    const id = str(block.tool_use_id) ?? ''
    const waiting = this.#waiting.get(id)
    if (!waiting) return
    this.#waiting.delete(id)
    const { name, input, node, call, prompt } = waiting
    const exchange = exchangeOf(input, record, block)
    const answer = {
      exchange,
      reload: (): Exchange => exchange,
      cwd,
      isDeclined: wasDeclined(exchange.output, record),
      isCut: (): boolean => false,
    }
    // An earlier call of the same reply can have moved the shell.
    const events = eventsOfCall({ name, input, cwd: this.#cwd ?? waiting.cwd }, answer)
    const effects = effectsOf(events)
    const { root, edits } = this.#editing
    for (const effect of effects.flatMap((each) => this.#withKnownFiles(each))) {
      const path = projectPath(root, effect.path)
      const time = timeOf(record.timestamp)
      const writings = writingsIn(events, effect.path, root)
      edits.push({ ...effect, path, node, call, time, label: toolLabel(name, input, waiting.cwd), prompt, writings })
    }
  }
}
