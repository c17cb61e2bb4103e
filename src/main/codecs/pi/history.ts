// Opens a session as a history, and adds what the shared graph builder cannot know.

import { Refusal } from '../../../shared/errors.ts'
import type { HistoryNode } from '../../../shared/model.ts'
import { type EventSource, eventSource, type SourceHistory } from '../../files/source.ts'
import type { GraphOptions } from '../../history/builder/node-cache.ts'
import type { Fact } from '../../history/facts.ts'
import type { OpenHistory, OpenOptions } from '../../history/history.ts'
import { oneLine } from '../../history/labels.ts'
import { type LineSource, openLines, type ReadState } from '../../history/line-history.ts'
import { totalsOf } from '../../history/nodes.ts'
import { StampCache } from '../../io/stamp-cache.ts'
import { type Json, obj, str } from '../../storage/shape.ts'
import type { FileRef } from '../history-files.ts'
import { childrenIn } from './children.ts'
import { type Context, contextOf, factOf, sourceOfFork } from './entries.ts'
import type { Move, SessionView } from './files/source.ts'
import { descendantsOf, headerOf } from './stores.ts'

const CAVEAT =
  'pi keeps no copies of files, so their content comes from its reads, writes and edits. A change by a command or a person is known only after pi reads the file again.'
const NO_HEADER = 'The first line is not a session header, so pi refuses this file.'
const UNCOUNTED = 'Token totals are a lower bound: pi does not count the tokens of every summary or subagent.'

class Session implements LineSource {
  readonly #ref: FileRef
  readonly #header: Json
  readonly #context: Context
  /** By the id of the entry that each names. */
  readonly #labels = new Map<string, string>()
  readonly #moves: Move[] = []
  readonly #descendants = new StampCache<Promise<SessionView | undefined>>()
  #hasUncounted = false
  /** What the file events are read from, once the session has been opened. */
  view: SessionView | undefined

  constructor(ref: FileRef) {
    this.#ref = ref
    this.#header = headerOf(ref.path)
    this.#context = contextOf(ref.path, this.#header)
  }

  factOf(entry: Json): Fact | null {
    return factOf(this.#context, entry)
  }

  observe(entry: Json, fact: Fact | null, line: number): void {
    const { role, sections, toolName } = obj(entry.message)
    const cwd = role === 'system' && /^<cwd>\n(.+)\n<\/cwd>$/s.exec(str(obj(sections).cwd) ?? '')?.[1]
    if (cwd) this.#moves.push({ line, cwd })
    if (entry.type === 'label') this.#labels.set(str(entry.targetId) ?? '', oneLine(str(entry.label) ?? ''))
    if (entry.type !== 'usage') this.#context.model = fact?.model ?? this.#context.model
    if (fact?.kind === 'reply') this.#context.repliedAt = fact.time
    const children = childrenIn(obj(entry.message), this.#ref.path)
    const areStored = children.length > 0 && children.every(({ ref }) => ref)
    if ('summary' in entry || (toolName === 'subagent' && !areStored))
      this.#hasUncounted ||= !fact?.usage && !fact?.traits?.inherited
  }

  graphOptions(): GraphOptions {
    return { project: this.#context.project, branchMark: 'other branch' }
  }

  complete(history: OpenHistory, reading: ReadState): SourceHistory {
    const { graph } = history
    const { path } = this.#ref
    const { project } = this.#context
    const { nodes } = graph
    const source = sourceOfFork(this.#header)
    if (source) {
      // Unlike their tokens, copied calls count here too.
      const { toolCalls, toolErrors } = totalsOf(nodes)
      Object.assign(graph, { toolCalls, toolErrors })
      graph.notices.push(
        `This session is a fork of ${source.split(/[\\/]/).at(-1)}. The tokens of the copied messages are counted only in that session.`,
      )
    }
    if (this.#hasUncounted) graph.notices.push(UNCOUNTED)
    if (this.#labels.size > 0) graph.nodes = nodes.map((node) => this.#named(node))
    if (this.#header.id === undefined) graph.problems.push({ file: path, line: 1, message: NO_HEADER })
    else graph.resume = { cwd: project, argv: ['pi', '--session', path] }

    const stamp = `${reading.builder.size} ${reading.file.problems.length}`
    const view = {
      id: this.#ref.id,
      parent: this.#ref.parent,
      header: this.#header,
      moves: this.#moves,
      reading,
      nodes,
      stamp,
    }
    this.view = view
    const load: EventSource['load'] = async () =>
      (await import('./files/source.ts')).loadEvents(view, await this.#readDescendants())
    return { ...history, fileSource: eventSource({ caveat: CAVEAT, root: project, load }) }
  }

  async #readDescendants(): Promise<SessionView[]> {
    const views: (SessionView | undefined)[] = []
    for (const ref of descendantsOf(this.#ref.path))
      views.push(await this.#descendants.get(ref.path, ref.stamp, () => viewOf(ref)))
    return views.filter((view) => view !== undefined)
  }

  #named(node: HistoryNode): HistoryNode {
    const names = [node.id, ...node.aliases].flatMap((id) => this.#labels.get(id) || [])
    const marks = names.map((text) => ({ kind: 'name' as const, text }))
    return marks.length > 0 ? { ...node, marks: [...marks, ...(node.marks ?? [])] } : node
  }
}

/** Undefined for a session that cannot be read, which then counts as a missing subagent. */
async function viewOf(ref: FileRef): Promise<SessionView | undefined> {
  const session = new Session(ref)
  await openLines(ref.path, session).catch((error: unknown) => {
    if (!(error instanceof Refusal)) throw error
  })
  return session.view
}

export function openSession(ref: FileRef, options?: OpenOptions): Promise<OpenHistory> {
  return openLines(ref.path, new Session(ref), options)
}
