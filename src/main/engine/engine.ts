// The engine as the commands use it: each operation reads what it is pointed at, once. `service/` is the window's.

import type { FileChanges, RevertTarget, Scope } from '../../shared/changes.ts'
import { Refusal } from '../../shared/errors.ts'
import type { FileBlame } from '../../shared/file-blame.ts'
import type { FileLog, LogEntry } from '../../shared/file-log.ts'
import type { Finding } from '../../shared/findings.ts'
import type { OtherCopy } from '../../shared/keeping.ts'
import type { LibraryEntry } from '../../shared/library.ts'
import type { Problem } from '../../shared/model.ts'
import type { Exported } from '../../shared/preferences.ts'
import type { PastRestore } from '../../shared/restore.ts'
import type { ReviewComment, ReviewPrompt } from '../../shared/review.ts'
import type { ExportRequest } from '../export/exporting.ts'
import type { FileHistory } from '../files/file-history.ts'
import type { HistoryTree } from '../history/tree.ts'
import { withOmissions } from '../io/omissions.ts'
import type { KeepCommands } from '../keep/commands.ts'
import { otherCopiesOf } from '../keep/other-copies.ts'
import { descendantsOf } from '../library/family.ts'
import { Finder, type Paths, type Warn } from '../library/finding.ts'
import { Library, type LibraryOptions } from '../library/library.ts'
import type { ListedHistory } from '../library/listed-history.ts'
import { searchedPaths, worthReporting } from '../library/omitted.ts'
import { openWithFiles } from '../library/opening.ts'
import { Restorer, type WriteText } from '../restore/index.ts'
import { changeSetOf } from '../review/changes/change-set.ts'
import { type Printed, printed } from '../review/changes/printed.ts'
import { type Patch, patchBetween } from '../review/files/patch.ts'
import { requireContent } from '../review/files/snapshots.ts'
import { fromProject } from '../review/files/typed-names.ts'
import { changesReader } from '../review/log/diffs.ts'
import { planRestore, planRevert, type RestoreChoice, type Restoring, whyNotInPlace } from '../review/restoring.ts'
import { SharingRule } from '../review/sharing/rule.ts'
import type { HistoryCosts } from '../usage/history-costs.ts'
import type { UsageQuery, UsageReport } from '../usage/report.ts'
import { repairRecorderAtStart } from './recording/at-start.ts'
import type { RecorderCommands } from './recording/commands.ts'
import type { RetryCommands } from './retrying.ts'
import { indexAll, type SearchChoice, type SearchResults, searchAll } from './searching.ts'
import { type OnDamage, type VerifyResult, verifyAll } from './verifying.ts'

/** Loaded late: its renderers and rules would slow every other operation. */
const exporting = (): Promise<typeof import('../export/exporting.ts')> => import('../export/exporting.ts')

export interface Opened {
  listed: ListedHistory
  entry: LibraryEntry
  tree: HistoryTree
  files: FileHistory
  /** The histories that it spawned and theirs, depth first. Each is opened when it is reached. */
  descendants(): AsyncIterable<Opened>
}

/** The choice with its file names made relative to the project. Refuses an in-place restore that needs a folder. */
function asTyped<Choice extends Pick<RestoreChoice, 'files' | 'folder'>>(
  listed: ListedHistory,
  root: string | null,
  choice: Choice,
): Choice {
  const whyNot = choice.folder === null ? whyNotInPlace(listed, root) : null
  if (whyNot !== null) throw new Refusal(`${whyNot} Choose a folder with --to DIR.`)
  return { ...choice, files: choice.files.map((name) => fromProject(root, name)) }
}

export class Engine {
  readonly #library: Library
  readonly #restorer: Restorer
  readonly #finder: Finder
  readonly #warn: Warn
  readonly #options: LibraryOptions

  /** `warn` gets what the user should know besides the result, such as a folder that could not be read. */
  constructor(options: LibraryOptions, warn: Warn) {
    this.#library = new Library(options)
    this.#restorer = new Restorer(options.home)
    this.#finder = new Finder(this.#library, warn)
    this.#warn = warn
    this.#options = options
  }

  /** Newest first, children too. */
  async list(paths: Paths): Promise<LibraryEntry[]> {
    await this.#load(paths)
    return this.#library.entries()
  }

  /** `name` is an id, the start of one, or the path of one history. */
  async open(name: string, paths: Paths): Promise<Opened> {
    const { listed, entry, omitted } = await this.#finder.history(name, paths)
    return this.#open(listed, entry, omitted)
  }

  /** One history, or without a name all of them. */
  async verify(name: string | undefined, paths: Paths, onDamage: OnDamage): Promise<VerifyResult> {
    if (name === undefined) return verifyAll(this.#library, await this.#finder.stores(paths), onDamage)
    return verifyAll(this.#library, [], onDamage, (await this.#finder.history(name, paths)).listed)
  }

  async search(query: string, paths: Paths, filter: SearchChoice, most?: number): Promise<SearchResults> {
    await this.#load(paths)
    return searchAll(this.#library, query, filter, most, this.#warn)
  }

  /** Brings the search index up to date, and gives the number of histories. */
  async index(paths: Paths): Promise<number> {
    await this.#load(paths)
    await indexAll(this.#library)
    return this.#library.all().length
  }

  /** `name` is a file or a folder, which need not exist. `histories` are those of the entries, by key. */
  async log(name: string, paths: Paths): Promise<FileLog & { histories: Map<string, LibraryEntry> }> {
    this.#finder.warnOfOmitted(await this.#finder.stores(paths))
    const library = this.#library
    const log = await (await import('../review/log/typed.ts')).logOfName(library, name, this.#warn)
    return { ...log, histories: await this.#entriesOf(log.entries) }
  }

  /** `name` is a file, and may end in `:LINE`. `histories` are those of the steps, by key. */
  async blame(
    name: string,
    paths: Paths,
  ): Promise<FileBlame & { line?: number; histories: Map<string, LibraryEntry> }> {
    this.#finder.warnOfOmitted(await this.#finder.stores(paths))
    const blame = await (await import('../review/blame/typed.ts')).blameOfName(this.#library, name)
    return { ...blame, histories: await this.#entriesOf(blame.steps) }
  }

  async usage(query: UsageQuery, paths: Paths): Promise<UsageReport> {
    this.#library.digests.prepare()
    this.#finder.warnOfOmitted(await this.#finder.stores(paths))
    return (await import('../usage/report.ts')).usageReport(this.#library, query)
  }

  /** Null, with a warning, where the user's prices cannot be read. */
  async costs(opened: Opened): Promise<HistoryCosts | null> {
    return this.requireCosts(opened).catch((error: unknown) => {
      if (!(error instanceof Refusal)) throw error
      this.#warn(error.message)
      return null
    })
  }

  async findings({ listed, files }: Opened): Promise<Finding[]> {
    return (await import('../library/findings/reading.ts')).readFindings(this.#library, listed, files)
  }

  async requireCosts({ listed, tree }: Opened): Promise<HistoryCosts> {
    const { HistoryCosts } = await import('../usage/history-costs.ts')
    return HistoryCosts.of(this.#library, listed, tree.history.graph)
  }

  /** Gives the function that works out an entry's diff. It keeps the last few histories open. */
  changesInLog(): (entry: LogEntry) => Promise<FileChanges> {
    return changesReader(this.#library)
  }

  /** `choice.files` are names as the user typed them. */
  async planRestore({ listed, files }: Opened, choice: RestoreChoice): Promise<Restoring> {
    requireContent(files)
    return planRestore(this.#library, this.#restorer, listed, files, asTyped(listed, files.root, choice))
  }

  async planRevert({ listed, files }: Opened, choice: RevertTarget & { folder: string | null }): Promise<Restoring> {
    const choices = choice.choices?.map((each) => ({ ...each, path: each.path && fromProject(files.root, each.path) }))
    return planRevert(this.#library, this.#restorer, listed, files, asTyped(listed, files.root, { ...choice, choices }))
  }

  async changes({ files }: Opened, scope: Scope, withHarness: boolean): Promise<Printed> {
    await files.recordOpenCall()
    const rule = await SharingRule.of(files, this.#library.options.host)
    return printed(await changeSetOf(files, scope), files.root, withHarness, rule)
  }

  /** `name` is a node, or else the hash of one of the history's commits. */
  async scopeNamed({ tree, files }: Opened, name: string): Promise<Scope> {
    const mayBeCommit =
      /^[0-9a-f]{7,64}$/.test(name) && !tree.history.resolve && !tree.nodes.some(({ id }) => id.startsWith(name))
    const commit = mayBeCommit ? await (await files.git()).commitNamed(name) : undefined
    return commit ? { of: 'commit', hash: commit.hash, node: commit.node } : { of: 'node', node: name }
  }

  async reviewPrompt({ listed, files }: Opened): Promise<ReviewPrompt> {
    return (await import('./reviewing.ts')).promptOfReview(this.#library, listed, files)
  }

  /** Makes a comment, without saving it. `place` is FILE:LINE or FILE:FIRST-LAST. */
  async commentAt({ files }: Opened, place: string, text: string): Promise<ReviewComment> {
    return (await import('../review/comments/quotes.ts')).commentAt(files, place, text)
  }

  async patchBetween({ files }: Opened, from: string, to: string, withHarness: boolean): Promise<Patch> {
    return patchBetween(files, from, to, withHarness, await SharingRule.of(files, this.#library.options.host))
  }

  /** Plans the undo of a restore: by default the last one, finished or not. */
  planUndo(restore?: string): Promise<Restoring> {
    return this.#restorer.prepareUndo(restore)
  }

  /** Plans the rest of a restore: by default the last one that was interrupted. */
  async planFinish(restore?: string): Promise<Restoring> {
    const unfinished = restore ?? (await this.pastRestores()).find(({ state }) => state === 'unfinished')?.id
    if (unfinished === undefined) throw new Refusal('There is no interrupted restore to finish.')
    return this.#restorer.prepareFinish(unfinished)
  }

  /** Newest first. */
  pastRestores(): Promise<PastRestore[]> {
    return this.#restorer.list()
  }

  prune(olderThanDays: number): ReturnType<Restorer['prune']> {
    return this.#restorer.prune({ olderThanDays })
  }

  async exportToWriter(
    { listed, files }: Opened,
    request: ExportRequest,
    write: WriteText,
  ): Promise<{ masked: number }> {
    return (await exporting()).exportToWriter(this.#library, listed, files, request, write)
  }

  async exportToFile({ listed, files }: Opened, request: ExportRequest, path: string): Promise<Exported> {
    return (await exporting()).exportToFile(this.#library, listed, files, request, path)
  }

  async recording(): Promise<RecorderCommands> {
    return new (await import('./recording/commands.ts')).RecorderCommands(this.#options)
  }

  /** Points the recorder's hooks at this installation, if the recorder is on. */
  repairRecorder(): Promise<void> {
    return repairRecorderAtStart(this.#options)
  }

  /** What keeps the recorder from working. Call it after `list`. */
  async recorderFaults(): Promise<string[]> {
    return (await import('./recording/faults.ts')).recorderFaults(this.#library)
  }

  /** The likely reason why the history has no snapshots although the recorder was on, or null. */
  async whyUnrecorded(opened: Opened): Promise<string | null> {
    return (await import('./recording/unrecorded.ts')).whyUnrecorded(this.#library, opened.listed, opened)
  }

  async keeping(): Promise<KeepCommands> {
    return new (await import('../keep/commands.ts')).KeepCommands(this.#library, this.#finder, this.#restorer)
  }

  async retrying(): Promise<RetryCommands> {
    return new (await import('./retrying.ts')).RetryCommands(this.#library)
  }

  otherCopies({ listed }: Opened): OtherCopy[] {
    return otherCopiesOf(this.#library, listed)
  }

  close(): void {
    this.#library.close()
  }

  async #entriesOf(rows: readonly { key: string }[]): Promise<Map<string, LibraryEntry>> {
    const library = this.#library
    const listed = [...new Set(rows.map(({ key }) => key))].flatMap((key) => library.get(key) ?? [])
    await library.summarize(listed)
    return new Map(library.entries(listed).map((entry) => [entry.key, entry]))
  }

  async #load(paths: Paths): Promise<void> {
    this.#finder.warnOfOmitted(await this.#finder.stores(paths))
    await this.#library.summarize()
  }

  async #open(listed: ListedHistory, entry: LibraryEntry, reported: readonly Problem[]): Promise<Opened> {
    const [{ tree, files }, omissions] = await withOmissions(() => openWithFiles(this.#library, listed))
    const known = [...reported, ...tree.history.graph.problems]
    this.#finder.warnOfOmitted(worthReporting(omissions, searchedPaths(this.#library), known))
    return { listed, entry, tree, files, descendants: () => this.#descendants(listed, reported) }
  }

  async *#descendants(history: ListedHistory, reported: readonly Problem[]): AsyncGenerator<Opened> {
    for (const listed of await descendantsOf(this.#library, history)) {
      for (const entry of this.#library.entries([listed])) yield await this.#open(listed, entry, reported)
    }
  }
}
