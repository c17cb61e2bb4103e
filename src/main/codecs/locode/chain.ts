// Folds a rollout's lines, in order, into light nodes: one chain, unless two processes wrote to it at once.
import { toolFailed } from '../../../shared/diagnostics.ts'
import type { HistoryNode, NodeKind, Problem, Tokens } from '../../../shared/model.ts'
import { callsLabel, oneLine } from '../../history/labels.ts'
import { callLabel } from '../../history/patch.ts'
import { contextSize, sumTokens } from '../../history/tools.ts'
import { badLine, type JsonLine, type LineSpan } from '../../storage/json-lines.ts'
import { type Json, obj, str } from '../../storage/shape.ts'
import { callOf, exitCodeOf } from './calls.ts'
import { newEnding, noteLine } from './ending.ts'
import {
  blocksOfType,
  injectedTag,
  isMidRun,
  type Line,
  lineOf,
  type Message,
  messageOfLine,
  promptIn,
  resultText,
  textsIn,
  tokensIn,
} from './records.ts'

/** Before this, a usage line held the sum of its run rather than the last call. */
const LAST_CALL_USAGE_SINCE = Date.UTC(2026, 6, 25)

interface Call {
  id: string
  edits: boolean
  /** Which of the link's spans holds the result, and which block there. */
  result?: { span: number; block: number }
}

/** A node with the lines behind it. `node` is replaced, never changed, so a graph handed out earlier stays as it was. */
export interface Link {
  node: HistoryNode
  /** Its own line, then those folded into it. */
  spans: LineSpan[]
  calls?: Call[]
  /** The blocks of its own message that are results shown with their calls. */
  shownElsewhere?: number[]
}

export class Chain {
  readonly links = new Map<string, Link>()
  readonly problems: Problem[] = []
  readonly ending = newEnding()
  /** The ids of sessions that name this one as their parent. */
  childIds: readonly string[] = []
  header: Json = {}
  /** The end of the branch that was written last. */
  last: Link | undefined
  forked = false
  /** The last line, while it is unterminated and does not parse. */
  torn: LineSpan | null = null
  toolCalls = 0
  toolErrors = 0
  tokens: Tokens | null = null
  /** Model calls that no usage line covers. */
  uncounted = 0

  readonly #file: string
  readonly #project: string | null
  readonly #holders = new Map<string, Link>()
  /** The link of the latest record with a uuid. */
  #holder: Link | undefined
  /** The step that results belong to. */
  #step: Link | undefined
  #runSteps: Link[] = []
  /** Lines so far, blank ones aside. A node's id is its line's place in this count. */
  #count = 0

  constructor(file: string, project: string | null) {
    this.#file = file
    this.#project = project
  }

  add(found: JsonLine): void {
    const span = { line: found.line, offset: found.offset, length: found.length }
    this.torn = found.error !== undefined && !found.terminated ? span : null
    if (this.torn) return
    this.#count++
    const line = lineOf(found.value)
    if (!line) {
      this.problems.push(badLine(this.#file, found))
      return
    }
    if (this.#count === 1 && !(line.type === 'session_meta' && str(line.payload.session_id)))
      this.#report(span, 'The first line is not a valid header, so locode ignores this file.')
    this.#follow(line.parentUuid, span)
    this.#fold(line, span)
    this.#hold(line.uuid, span)
    noteLine(this.ending, line)
  }

  #report({ line }: LineSpan, message: string): void {
    this.problems.push({ file: this.#file, line, message })
  }

  /** Goes back to a record's parent, where that is not what was written last. */
  #follow(parentUuid: string | undefined, span: LineSpan): void {
    if (parentUuid === undefined) return
    const parent = this.#holders.get(parentUuid)
    if (!parent) this.#report(span, `The record that this one follows, ${parentUuid}, is not in the file before it.`)
    if (!parent || parent === this.#holder) return
    this.forked = true
    this.last = parent
    this.#step = parent
    this.#runSteps = parent.node.kind === 'step' ? [parent] : []
  }

  #hold(uuid: string | undefined, span: LineSpan): void {
    const link = this.last?.spans[0] === span ? this.last : this.#step
    if (uuid === undefined || !link) return
    link.node = { ...link.node, aliases: [...link.node.aliases, uuid] }
    this.#holders.set(uuid, link)
    this.#holder = link
  }

  #append(kind: NodeKind, label: string, time: number | null, span: LineSpan, more?: Partial<HistoryNode>): Link {
    const [id, parent] = [String(this.#count), this.last?.node.id ?? null]
    const node: HistoryNode = { id, parent, aliases: [], kind, label: oneLine(label), outcome: 'ok', time, ...more }
    this.last = { node, spans: [span] }
    this.links.set(id, this.last)
    return this.last
  }

  #fold(line: Line, span: LineSpan): void {
    const { type, time, payload } = line
    const message = messageOfLine(line)
    if (message?.role === 'assistant') this.#addStep(message, time, span)
    else if (message) this.#addInput(message, time, span)
    else if (type === 'usage') this.#addUsage(line, span)
    else if (type === 'compacted') this.#append('compaction', str(payload.summary) || 'Context compacted', time, span)
    else this.#append('event', eventLabel(line), time, span)

    if (type === 'message' && !message) this.#report(span, 'The message has no role or no content.')
    if (type === 'session_meta' && this.links.size === 1) this.header = payload
  }

  #addStep({ content }: Message, time: number | null, span: LineSpan): void {
    const calls = blocksOfType(content, 'tool_use').map(callOf)
    const [first] = calls
    const said = textsIn(content).join(' ').trim() || str(blocksOfType(content, 'reasoning')[0]?.text) || 'Empty reply'
    const label = first ? callsLabel(calls.map((call) => ({ label: callLabel(call, this.#project) }))) : said
    // The model is called as soon as its prompt or results are written, and its message is written when it ends.
    const before = this.last?.node
    const start = (before?.kind === 'prompt' ? before.time : before?.tools?.at(-1)?.end) ?? time
    const link = this.#append('step', label, start, span, {
      endTime: time,
      aliases: calls.map(({ id }) => id).filter(Boolean),
      ...(first && {
        outcome: 'interrupted',
        tools: calls.map(({ name }) => ({ name, start: time, end: null, failed: false })),
      }),
    })
    link.calls = calls.map(({ id, edits }) => ({ id, edits: edits !== undefined }))
    this.#step = link
    this.toolCalls += calls.length
    this.uncounted++
    this.#runSteps.push(link)
  }

  #addInput(message: Message, time: number | null, span: LineSpan): void {
    const shownElsewhere: number[] = []
    let hasDiagnostics = false
    for (const [index, block] of message.content.map(obj).entries()) {
      if (block.type !== 'tool_result') continue
      if (block.is_error === true) this.toolErrors++
      if (this.#answer(block, index, time, span)) shownElsewhere.push(index)
      else hasDiagnostics ||= block.is_error === true
    }
    if (shownElsewhere.length > 0 && shownElsewhere.length === message.content.length) return

    const prompt = promptIn(message)
    const midRun = textsIn(message.content).some(isMidRun)
    if (prompt !== null && !midRun) this.#runSteps = []
    const link = this.#append(prompt === null ? 'event' : 'prompt', prompt ?? contextLabel(message), time, span, {
      ...(midRun && { marks: [{ kind: 'info', text: 'sent during the run' }] }),
      ...(hasDiagnostics && { hasDiagnostics, outcome: 'failed' }),
    })
    link.shownElsewhere = shownElsewhere
  }

  /** Gives a result to the call that waits for it. False where none does. */
  #answer(result: Json, block: number, time: number | null, span: LineSpan): boolean {
    const link = this.#step
    const calls = link?.calls ?? []
    const index = calls.findIndex((call) => !call.result && call.id === result.tool_use_id)
    const [call, tool] = [calls[index], link?.node.tools?.[index]]
    if (!link || !call || !tool) return false

    if (link.spans.at(-1) !== span) link.spans.push(span)
    call.result = { span: link.spans.length - 1, block }
    const output = resultText(result)
    const failed = toolFailed({ isError: result.is_error === true, exitCode: exitCodeOf(tool.name, output) })
    const children = this.childIds.filter((child) => output.includes(child))
    const node = { ...link.node }
    node.tools = node.tools?.with(index, { ...tool, end: time, failed, ...(children[0] && { child: children[0] }) })
    if (children.length > 0) node.children = [...new Set([...(node.children ?? []), ...children])]
    if (call.edits && !failed) node.edits = true
    if (failed) Object.assign(node, { outcome: 'failed', hasDiagnostics: true })
    else if (node.outcome !== 'failed' && calls.every((one) => one.result)) node.outcome = 'ok'
    link.node = node
    return true
  }

  #addUsage({ payload, time }: Line, span: LineSpan): void {
    const tokens = tokensIn(payload, this.header.api_schema)
    this.tokens = sumTokens(this.tokens ? [this.tokens, tokens] : [tokens])
    const step = this.#runSteps.at(-1)
    const covered = time !== null && time < LAST_CALL_USAGE_SINCE ? this.#runSteps.length : Number(step !== undefined)
    this.uncounted -= covered
    this.#runSteps = []
    if (step && covered === 1 && contextSize(tokens) > 0)
      step.node = { ...step.node, contextTokens: contextSize(tokens) }
    const owner = step ?? this.last
    if (owner) owner.spans.push(span)
    else this.#append('event', 'Token usage', time, span)
  }
}

function eventLabel({ type, payload }: Line): string {
  const details = (...keys: string[]): string => keys.flatMap((key) => str(payload[key]) ?? []).join(', ')
  if (type === 'session_meta') return `Session started: ${details('model', 'cwd')}`
  if (type === 'turn_context') return `From here on: ${details('model', 'cwd')}`
  return type === 'message' ? 'Damaged message' : `Unknown record: ${type}`
}

function contextLabel({ role, content }: Message): string {
  if (role === 'system') return 'System prompt'
  if (role !== 'user') return `Message from ${role}`
  const tag = textsIn(content).map(injectedTag).find(Boolean)
  if (tag) return `Added context: ${tag}`
  return blocksOfType(content, 'tool_result').length > 0 ? 'Result of a call that is not recorded' : 'Empty message'
}
