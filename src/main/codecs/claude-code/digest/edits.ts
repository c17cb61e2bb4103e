// The files that a transcript's calls changed, from the evidence that the account of the files also goes by.
import type { Editing, FileEdit } from '../../../history/digest/digest.ts'
import { oneLine } from '../../../history/labels.ts'
import { projectPath } from '../../../history/paths.ts'
import { toolLabel } from '../../../history/tools.ts'
import { type Json, obj, str, timeOf } from '../../../storage/shape.ts'
import { factOf } from '../facts.ts'
import { eventsOfCall, type ToolCall } from '../files/calls.ts'
import { EDITING_TOOLS } from '../files/edits.ts'
import { type Exchange, exchangeOf } from '../files/exchange.ts'
import { wasDeclined } from '../parts.ts'
import { contentOf } from '../record.ts'
import { effectsOf } from './effects.ts'
import type { Step } from './steps.ts'

/** A call that was cut off waits for ever. */
const MOST_WAITING = 100

interface Waiting extends ToolCall, Pick<FileEdit, 'node' | 'call' | 'prompt'> {}

export interface EditsMemo {
  waiting: [id: string, call: Waiting][]
  /** Of the conversation, and of an agent whose records lie in it. */
  prompts: { own: FileEdit['prompt']; inline: FileEdit['prompt'] }
  cwd: string | null
  lastNode: string
}

export class Edits {
  readonly #editing: Editing
  readonly #isAgent: boolean
  readonly #waiting: Map<string, Waiting>
  readonly #prompts: EditsMemo['prompts']
  #cwd: string | null
  #lastNode: string

  constructor(editing: Editing, isAgent: boolean, memo?: EditsMemo) {
    this.#editing = editing
    this.#isAgent = isAgent
    this.#waiting = new Map(memo?.waiting)
    this.#prompts = memo?.prompts ?? { own: null, inline: null }
    this.#cwd = memo?.cwd ?? null
    this.#lastNode = memo?.lastNode ?? ''
  }

  memo(): EditsMemo {
    const waiting = [...this.#waiting].slice(-MOST_WAITING)
    return { waiting, prompts: this.#prompts, cwd: this.#cwd, lastNode: this.#lastNode }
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
      const asks = fact?.kind === 'prompt' || (fact?.kind === 'command' && fact.traits?.asks)
      if (asks) this.#prompts[whose] = { node: fact.id, label: oneLine(fact.label) }
    }
    this.#cwd = cwd
  }

  #begin(blocks: readonly Json[], { node, call }: Step, cwd: string | null, prompt: FileEdit['prompt']): void {
    this.#lastNode = node
    for (const block of blocks) {
      const id = str(block.id)
      const name = str(block.name) ?? ''
      if (block.type === 'tool_use' && id !== undefined && (name === 'Bash' || EDITING_TOOLS.has(name)))
        this.#waiting.set(id, { name, input: obj(block.input), cwd, node, call, prompt })
    }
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
    const effects = effectsOf(eventsOfCall({ name, input, cwd: this.#cwd ?? waiting.cwd }, answer))
    const { root, edits } = this.#editing
    for (const effect of effects) {
      const path = projectPath(root, effect.path)
      const time = timeOf(record.timestamp)
      edits.push({ ...effect, path, node, call, time, label: toolLabel(name, input, waiting.cwd), prompt })
    }
  }
}
