// Builds the nodes between steps: messages and compactions.

import { join } from 'node:path'
import { messageOf } from '../../../shared/errors.ts'
import type { Block, HistoryNode, Mark, NodeBody, Problem, RawRecord } from '../../../shared/model.ts'
import { oneLine } from '../../history/labels.ts'
import { promptLabel, replyLabel } from '../../history/message-labels.ts'
import { readBytes, toText } from '../../io/files.ts'
import type { Repository } from '../../storage/git/repository.ts'
import { fieldsOf, timeOf } from '../../storage/shape.ts'
import type { BranchSegment } from './branch.ts'
import { Folder } from './folder.ts'
import { type AgentRef, parentOf } from './layout.ts'
import { parseMessage } from './transcript.ts'

/** A node, with functions that read its content and the commits that hold its files. */
export interface MessageEntry {
  node: HistoryNode
  /** The commits that hold the files before and after it, where they are known. */
  before: string | null
  after: string | null
  body(): Promise<NodeBody>
  raw(): RawRecord[]
}

const HEADER_NAMES = new Map([
  ['from', 'From'],
  ['from_name', 'Sender’s name'],
  ['deposited_at', 'Sent'],
  ['epitaph', 'How it ended'],
  ['terminal_ref', 'Its last commit'],
])

export function messageEntry(agent: string, id: string, source: string, file: string): MessageEntry {
  const { header, text } = parseMessage(source)
  const { from = 'user', epitaph, deposited_at } = header
  const fromChild = parentOf(from) === agent
  const isPrompt = from === 'user' || (from === parentOf(agent) && !epitaph)
  const badEnd = epitaph && epitaph !== 'final-response'
  const label = (isPrompt ? promptLabel(text) : replyLabel(text)) || (epitaph ?? 'Empty message')
  const sender = header.from_name ?? (fromChild ? 'a child' : 'another agent')
  const node: HistoryNode = {
    id,
    parent: null,
    aliases: [],
    kind: isPrompt ? 'prompt' : 'event',
    label: isPrompt ? label : oneLine(`${fromChild ? 'Report' : 'Message'} from ${sender}: ${label}`),
    outcome: 'ok',
    time: timeOf(deposited_at),
    ...(badEnd && { marks: [{ kind: 'warning', text: oneLine(`child ${epitaph}`) }] }),
  }
  const fields = Object.entries(header).map(([key, value]) => ({ name: HEADER_NAMES.get(key) ?? key, value }))
  return {
    node,
    before: null,
    after: null,
    body: async () => ({ blocks: [{ type: 'text', text }], fields }),
    raw: () => [{ file, line: null, text: source }],
  }
}

export function inboxEntries({ layout, id, locked }: AgentRef, problems: Problem[]): MessageEntry[] {
  const inbox = new Folder(layout.root, join('inbox', id), problems)
  const entries = inbox.names
    .filter((name) => name.endsWith('.md') && !name.startsWith('.'))
    .flatMap((name) => {
      const source = inbox.read(name, (path) => toText(readBytes(path)))
      return source === null ? [] : [messageEntry(id, `inbox-${name.slice(0, -3)}`, source, inbox.file(name))]
    })
  // A running agent reads its inbox before its next model call.
  const mark: Mark = locked ? { kind: 'info', text: 'queued' } : { kind: 'warning', text: 'not delivered' }
  for (const { node } of entries) node.marks = [...(node.marks ?? []), mark]
  return entries.sort((a, b) => (a.node.time ?? 0) - (b.node.time ?? 0))
}

async function summaryBlocks(repository: Repository, earlier: string | null, base: string): Promise<Block[]> {
  const old = earlier ? await repository.folder(earlier, 'summary').catch(() => []) : []
  const blocks: Block[] = []
  for (const { name, oid, kind } of await repository.folder(base, 'summary')) {
    if (kind !== 'file' || old.some((entry) => entry.oid === oid)) continue
    const text = toText(await repository.blob(oid))
    blocks.push(
      name.endsWith('.refs.md')
        ? { type: 'plain', title: `summary/${name}`, text, folded: true }
        : { type: 'text', text },
    )
  }
  return blocks
}

/** `earlier` is a commit from before the compaction. Summaries that it already has are not shown. */
export function compactionEntry(
  repository: Repository,
  id: string,
  { compactor, commit }: NonNullable<BranchSegment['compaction']>,
  earlier: string | null,
): MessageEntry {
  const unreadable = (error: unknown): Block[] => [{ type: 'note', severity: 'info', text: messageOf(error) }]
  return {
    node: {
      id,
      parent: null,
      aliases: [],
      kind: 'compaction',
      label: 'Earlier steps compacted into a summary',
      outcome: 'ok',
      time: commit.time,
      children: [compactor],
    },
    before: null,
    after: null,
    body: async () => ({
      blocks: await summaryBlocks(repository, earlier, commit.oid).catch(unreadable),
      fields: fieldsOf({ Compactor: compactor, Commit: commit.oid }),
    }),
    raw: () => [{ file: repository.path, line: null, text: `${commit.oid} ${commit.subject}` }],
  }
}
