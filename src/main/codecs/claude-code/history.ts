// An open transcript: its graph, and its bodies on demand.
import { Refusal } from '../../../shared/errors.ts'
import type { HistoryGraph, HistoryNode, NodeBody, Problem, RawRecord, Tokens } from '../../../shared/model.ts'
import type { HistoryRef, OpenHistory, OpenOptions } from '../../history/history.ts'
import { oneLine } from '../../history/labels.ts'
import { sumTokens } from '../../history/tools.ts'
import { statOf } from '../../io/files.ts'
import { rawAt, recordsAt, UNFINISHED_LINE_NOTICE } from '../../storage/json-lines.ts'
import { obj, str } from '../../storage/shape.ts'
import { bodyOf } from './body.ts'
import { endingOf, isOnMainLine } from './ending.ts'
import { Folding, type Group } from './folding.ts'
import { type Surroundings, subagentFiles, surroundingsOf } from './layout.ts'
import { MadeNodes } from './made-nodes.ts'
import { stopOf } from './nodes.ts'
import { agentMeta, backupPath, spillPath, whyMissing } from './side-files.ts'
import { ClaudeSnapshots } from './snapshots.ts'
import { checkedPath, flatAgentInput } from './summary.ts'
import { Transcript } from './transcript.ts'

/** The node for a 2.0.x agent's prompt, which only its parent recorded. */
const GIVEN_PROMPT = 'prompt'
const COPIED_NOTICE =
  'This transcript lies outside its store, so its checkpoints and large results may be out of reach.'
const LOWER_BOUND_NOTICE = 'Token totals are a lower bound: the calls that compact a conversation are not recorded.'

/** What outlives one reading of the graph. */
interface Session {
  transcript: Transcript
  around: Surroundings
  /** Subagent ids by the tool call that started each, and the files already asked. */
  spawned: Map<string, string>
  linkedFiles: Set<string>
  /** Side files known to be there. */
  present: Set<string>
  built?: Built
}

interface Built {
  folding: Folding
  nodes: MadeNodes
}

/** Goes on from the last reading of the graph where it can. */
function build(session: Session): Built {
  if (!session.built?.folding.canExtend()) {
    const folding = new Folding(session.transcript, session.around.isAgent)
    session.built = { folding, nodes: new MadeNodes(folding) }
  }
  session.built.folding.extend()
  return session.built
}

function totalsOf(groups: readonly Group[]): Pick<HistoryGraph, 'toolCalls' | 'toolErrors' | 'tokens'> {
  let [toolCalls, toolErrors] = [0, 0]
  const usages: Tokens[] = []
  for (const { calls, usage } of groups) {
    toolCalls += calls.length
    for (const { result } of calls) if (result?.isError) toolErrors++
    if (usage) usages.push(usage)
  }
  return { toolCalls, toolErrors, tokens: sumTokens(usages) }
}

function linkSubagents({ around, spawned, linkedFiles }: Session): void {
  for (const path of around.session === null ? [] : subagentFiles(around.projectFolder, around.session)) {
    const callId = linkedFiles.has(path) ? undefined : str(agentMeta(path).toolUseId)
    if (!callId) continue
    spawned.set(callId, surroundingsOf(path).id)
    linkedFiles.add(path)
  }
}

function missingSideFiles({ transcript, around, present }: Session): Problem[] {
  const problems: Problem[] = []
  const check = (name: string, locate: typeof backupPath, line: number, node?: string): void => {
    const message = present.has(name) ? null : whyMissing(() => locate(around, name))
    if (message === null) present.add(name)
    else problems.push({ file: transcript.path, line, message, node })
  }
  for (const [name, line] of transcript.backupLines) check(name, backupPath, line)
  for (const [spill, { line, id }] of transcript.spills) check(spill, spillPath, line, id)
  return problems
}

/** The last message's node, and whatever was written after it. */
function headOf({ entries }: Transcript, { groups, owners }: Folding): Group | undefined {
  let head = owners[entries.findLastIndex(isOnMainLine)] ?? groups.at(-1)
  for (const group of groups.slice(head?.index)) if (group.parent === head && !group.lead.inline) head = group
  return head
}

class ClaudeHistory implements OpenHistory {
  readonly graph: HistoryGraph
  readonly snapshots: ClaudeSnapshots
  readonly #session: Session
  readonly #owners: readonly (Group | undefined)[]
  readonly #givenPrompt: string | undefined

  constructor(session: Session) {
    const { transcript, around } = session
    const built = build(session)
    const { groups, owners, links } = built.folding
    this.#session = session
    this.#owners = owners
    this.snapshots = new ClaudeSnapshots(transcript, around, owners)
    if (groups[0]?.lead.role === 'call')
      this.#givenPrompt = str(flatAgentInput(transcript.path, around, transcript.sessionId).prompt)

    linkSubagents(session)
    const head = headOf(transcript, built.folding)
    const nodes = built.nodes.refresh(head, session.spawned)
    const { status, entry } = endingOf(transcript.entries, transcript.indexOf)
    const missing = missingSideFiles(session)
    // Outside its store a file may have been renamed.
    const resumed =
      around.home === null ? (transcript.sessionId ?? around.session) : (around.session ?? transcript.sessionId)
    this.graph = {
      nodes: this.#withGivenPrompt(nodes),
      head: head?.lead.id ?? null,
      status,
      ...totalsOf(groups),
      stop: stopOf(status, owners[transcript.indexOf.get(entry?.id ?? '') ?? -1], head),
      resume:
        resumed && !resumed.startsWith('-') ? { cwd: transcript.cwd, argv: ['claude', '--resume', resumed] } : null,
      problems: [...transcript.problems, ...links.problems, ...(around.home === null ? [] : missing)],
      notices: [
        ...(transcript.endsUnfinished ? [UNFINISHED_LINE_NOTICE] : []),
        ...(around.home === null && missing.length > 0 ? [COPIED_NOTICE] : []),
        ...(nodes.some(({ kind }) => kind === 'compaction') ? [LOWER_BOUND_NOTICE] : []),
      ],
    }
  }

  #withGivenPrompt(nodes: HistoryNode[]): HistoryNode[] {
    if (this.#givenPrompt === undefined || !nodes[0]) return nodes
    const label = oneLine(this.#givenPrompt)
    return [
      { id: GIVEN_PROMPT, parent: null, aliases: [], kind: 'prompt', label, outcome: 'ok', time: null },
      ...nodes.with(0, { ...nodes[0], parent: GIVEN_PROMPT }),
    ]
  }

  #group(node: string): Group | undefined {
    return this.#owners[this.#session.transcript.indexOf.get(node) ?? -1]
  }

  async body(node: string): Promise<NodeBody> {
    const { transcript, around, spawned } = this.#session
    const group = this.#group(node)
    if (!group) return { blocks: [{ type: 'text', text: this.#givenPrompt ?? '' }], fields: [] }
    try {
      const shown = group.entries.filter(({ role }) => role !== 'folded')
      const records = recordsAt(transcript.path, shown).map(obj)
      const body = bodyOf(records, obj(records[shown.indexOf(group.lead)]), group.usage, around)
      for (const block of body.blocks) {
        if (block.type !== 'tool') continue
        const child = group.calls.find(({ use }) => use.id === block.id)?.result?.agentId ?? spawned.get(block.id)
        if (child) block.child = child
      }
      return body
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      return { blocks: [{ type: 'note', severity: 'info', text: error.message }], fields: [] }
    }
  }

  async raw(node: string): Promise<RawRecord[]> {
    const { path, trailing } = this.#session.transcript
    const group = this.#group(node)
    const leading = group?.index === 0 ? (trailing.get('') ?? []) : []
    return rawAt(path, [
      ...leading,
      ...(group?.entries ?? []).flatMap((entry) => [entry, ...(trailing.get(entry.id) ?? [])]),
    ])
  }

  async update(): Promise<OpenHistory | null> {
    if (!this.#session.transcript.canReadOn()) return null
    await this.#session.transcript.readOn()
    return new ClaudeHistory(this.#session)
  }
}

export async function open(ref: HistoryRef, { signal, onProgress }: OpenOptions = {}): Promise<OpenHistory> {
  const around = surroundingsOf(ref.path)
  const transcript = new Transcript(checkedPath(ref.path, around), around.isAgent)
  const session: Session = { transcript, around, spawned: new Map(), linkedFiles: new Set(), present: new Set() }
  const size = statOf(ref.path)?.size ?? 0
  await transcript.readOn(() => {
    signal?.throwIfAborted()
    if (transcript.position.offset < size)
      onProgress?.(transcript.position.offset / size, () => new ClaudeHistory(session))
  })
  return new ClaudeHistory(session)
}
