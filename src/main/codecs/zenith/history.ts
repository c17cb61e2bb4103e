// Puts a document's logs together as one graph, a group after another.

import { Refusal } from '../../../shared/errors.ts'
import type { HistoryGraph, Status } from '../../../shared/model.ts'
import type { SourceHistory } from '../../files/source.ts'
import type { OpenOptions, Summarized } from '../../history/history.ts'
import { oneLine } from '../../history/labels.ts'
import { timeOf } from '../../storage/shape.ts'
import { type Container, ENTRIES, hasObject, openContainer, readJsonEntry } from './container.ts'
import { addMark, contextFor, type Item } from './items.ts'
import { endsOfLog, LOG_NAMES, type LogName, type LogRecord, rawOf, readLog } from './logs.ts'
import { applyState, LATEST, type Manifest, manifestOf } from './manifest.ts'
import { resolveRevspec } from './revspec.ts'
import { singleGraphItems } from './single-graph.ts'
import { snapshotsOf, verifyObjects } from './snapshots.ts'
import type { ZenithRef } from './stores.ts'
import { fileNameOf, markWorkingFile } from './working-file.ts'
import { candidateItems, previewItems, runItems } from './workspace.ts'

const JOURNAL_PREFIX = 'journal:'
const LONE_MANIFEST_NOTICE =
  'Only the manifest was opened. It does not contain the document’s id, path, head or content.'

interface Groups {
  journal: Manifest
  versions: Manifest
  items: Item[]
}

function statusOf(hasRecords: boolean): Status {
  return hasRecords ? 'complete' : 'empty'
}

export function summarizeDocument(ref: ZenithRef): Summarized {
  const container = openContainer(ref.form, ref.path)
  const meta = readJsonEntry(container, ENTRIES.meta)
  const records = LOG_NAMES.flatMap((name) => endsOfLog(container, name))
  const times = [meta.created_ms, meta.updated_ms, ...records.map((record) => record.timestamp_ms)]
    .flatMap((time) => timeOf(time) ?? [])
    .sort((a, b) => a - b)
  const summary = {
    source: ref.source,
    id: ref.id,
    project: ref.recordedPath,
    parent: null,
    title: oneLine(fileNameOf(ref.recordedPath) ?? fileNameOf(ref.path) ?? ref.id),
    status: statusOf(records.length > 0),
    startedAt: times[0] ?? null,
    updatedAt: times.at(-1) ?? null,
  }
  return { summary, openEnded: false, isDocument: true, filedUnder: /^(.+)[\\/]/.exec(ref.recordedPath ?? '')?.[1] }
}

async function readGroups(container: Container, signal?: AbortSignal): Promise<Groups> {
  const context = contextFor(container)
  const log = (name: LogName): Promise<LogRecord[]> => readLog(container, name, signal)
  // Read before the journal, as it is written after it: during an edit the head still names a record.
  const state = readJsonEntry(container, ENTRIES.state)
  const journal = await manifestOf(context, await log('journal'))
  applyState(context, journal, state)
  const versions = await manifestOf(context, await log('versions'))
  if (versions.head) addMark(versions.head.node, 'info', LATEST)
  const workspace = {
    Candidates: candidateItems(context, await log('candidates')),
    Runs: runItems(context, await log('runs')),
    Previews: previewItems(context, await log('previews')),
  }
  for (const { node, snapshot } of Object.values(workspace).flat()) {
    if (snapshot !== undefined && !hasObject(container, snapshot)) addMark(node, 'warning', 'content unavailable')
  }
  const groups: Record<string, Item[]> = {
    [container.form === 'manifest' ? 'Manifest' : 'Journal']: journal.revisions,
    Versions: versions.revisions,
    ...workspace,
  }
  for (const [text, [first]] of Object.entries(groups)) {
    if (first) first.node.marks = [{ kind: 'heading', text }, ...(first.node.marks ?? [])]
  }
  const items = Object.values(groups).flat()
  for (const { node, snapshot } of items) {
    // A run's step names only the document that it started from.
    if (snapshot !== undefined && node.kind !== 'step') node.snapshot = oneLine(snapshot)
  }
  return { journal, versions, items }
}

/** As in `zenith restore`, a revspec means a version. The journal answers when asked for, or when it is all there is. */
function resolveIn({ journal, versions }: Groups, spelling: string): string {
  if (spelling.startsWith(JOURNAL_PREFIX)) return resolveRevspec(journal, spelling.slice(JOURNAL_PREFIX.length))
  return resolveRevspec(versions.head ? versions : journal, spelling)
}

export async function openDocument(ref: ZenithRef, { signal }: OpenOptions = {}): Promise<SourceHistory> {
  const container = openContainer(ref.form, ref.path)
  // The ref already has what meta.json says; this reports its damage.
  readJsonEntry(container, ENTRIES.meta)
  const groups = await readGroups(container, signal)
  const { journal, versions, items } = groups
  const alone = ref.form === 'manifest'
  const head = (journal.head ?? versions.head ?? items.at(-1))?.node.id ?? ''
  const notices = alone ? [LONE_MANIFEST_NOTICE] : markWorkingFile(items, ref.workingFile, ref.recordedPath)
  const revisions = [...journal.revisions, ...versions.revisions]

  function historyOf(shown: readonly Item[]): SourceHistory {
    const byId = new Map<string, Item>()
    for (const item of shown) {
      byId.set(item.node.id, item)
      for (const alias of item.node.aliases) byId.set(alias, item)
    }
    const itemAt = (id: string): Item => {
      const item = byId.get(id)
      if (!item) throw new Refusal(`${id} is not a record of this history.`)
      return item
    }
    const graph: HistoryGraph = {
      nodes: shown.map(({ node }) => node),
      head: byId.get(head)?.node.id ?? null,
      status: statusOf(shown.length > 0),
      toolCalls: 0,
      toolErrors: 0,
      tokens: null,
      stop: null,
      resume: null,
      problems: container.problems,
      notices,
    }
    const history: SourceHistory = {
      graph,
      body: async (id) => itemAt(id).body(),
      raw: async (id) => itemAt(id).records.map(rawOf),
      resolve: (spelling) => itemAt(resolveIn(groups, spelling)).node.id,
    }
    if (alone) return history
    return {
      ...history,
      fileSource: snapshotsOf(ref, container, byId),
      verify: () => verifyObjects(container, revisions, items),
    }
  }

  return {
    ...historyOf(items),
    forWindow: async () =>
      historyOf(
        await singleGraphItems(container, journal.revisions, versions.revisions, items.slice(revisions.length)),
      ),
  }
}
