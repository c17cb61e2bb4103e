// Builds a history's FileHistory from its transcript, its tool's own snapshots and the recorder's.
import type { Coverage } from '../../shared/recording.ts'
import type { HistoryTree } from '../history/tree.ts'
import { throttle } from '../io/throttle.ts'
import { DerivedFiles } from './derived-files.ts'
import type { FileHistory } from './file-history.ts'
import type { Subagents } from './from-calls.ts'
import { gitOpener } from './git/opening.ts'
import type { GitSources } from './git/project-git.ts'
import type { EventSource, HistoryEvents, SourceHistory } from './source.ts'
import { StoredFiles } from './stored-files.ts'

const RECORDER_CAVEAT = 'The recorder took snapshots of the whole project, except for ignored folders and large files.'

/** The recorder's snapshots that may concern one history. */
export interface Recordings {
  /** The tool's hooks took them, so they are known to be this history's. */
  readonly isHooked: boolean
  /** Adds the snapshots to the events. Returns the same log for as long as neither changes. */
  merge(events: HistoryEvents): Promise<{ events: HistoryEvents; coverage: Coverage | null }>
  recordOpenCall(): Promise<void>
}

export interface HistoryContext {
  id: string
  project: string | null
  /** Null where the recorder has nothing of this session, or of its folder at that time. */
  recordings: Recordings | null
  /** Opens the subagents: for their commits, and for a source whose codec does not read their files. */
  subagents(): Promise<Subagents>
  /** Absent where the answers must depend on the history alone, as for a digest that is cached. */
  git?: GitSources
}

function sourceOfCalls({ history }: HistoryTree, { id, project, subagents }: HistoryContext): EventSource {
  async function load(): Promise<HistoryEvents> {
    const { eventsFromCalls } = await import('./from-calls.ts')
    return eventsFromCalls({ id, project, history, children: await subagents() })
  }
  return { kind: 'events', caveat: '', root: project, load: throttle(Infinity, load) }
}

export async function openFileHistory(tree: HistoryTree, context: HistoryContext): Promise<FileHistory> {
  const { fileSource }: SourceHistory = tree.history
  const { id, project, subagents } = context
  const git = gitOpener({ id, tree, subagents, sources: context.git }, fileSource ? fileSource.root : project)
  if (fileSource?.kind === 'stored') return new StoredFiles(tree, fileSource, git)

  const source = fileSource ?? sourceOfCalls(tree, context)
  const { recordings } = context
  const hasContent = fileSource !== undefined || (recordings && (await recordings.merge(await source.load())).coverage)
  if (!hasContent) return new DerivedFiles(tree, 'calls', source, git)
  if (!recordings) return new DerivedFiles(tree, 'derived', source, git)

  const merged = async (): ReturnType<Recordings['merge']> => recordings.merge(await source.load())
  const recorded: EventSource = {
    ...source,
    caveat: recordings.isHooked || !fileSource ? RECORDER_CAVEAT : source.caveat,
    root: source.root ?? context.project,
    load: async () => (await merged()).events,
  }
  return new DerivedFiles(tree, 'derived', recorded, git, {
    coverage: async () => (await merged()).coverage,
    async recordOpenCall() {
      await merged()
      await recordings.recordOpenCall()
    },
  })
}
