// The one contract between the window and the rest. No call takes a path to read or write: the window names
// histories by key, and paths come only from a drop, a native dialog or the command line. A `FileTarget` is only shown
// to the user, in their editor or file manager.

import type {
  BisectPlan,
  BisectProgress,
  BisectRange,
  BisectRequest,
  BisectResult,
  BisectSuggestion,
} from './bisecting.ts'
import type { ChangeCounts, ChangeList, FileChanges, Reverted, RevertTarget, Scope } from './changes.ts'
import type { CommandId } from './commands.ts'
import type { GitStatus, RunCommit } from './commits.ts'
import type { CostCauses } from './cost-causes.ts'
import type { Diagnostic } from './diagnostics.ts'
import type { FileDiff } from './diff.ts'
import type { FileBlame } from './file-blame.ts'
import type { ChangedPath, FileLog, LogTarget } from './file-log.ts'
import type { Finding } from './findings.ts'
import type { AttemptComparison, Fork, ForkPlan, MadeFork, RemovalPlan } from './fork.ts'
import type { BundlePlan, ForgetPlan, KeepOffer, KeepResult, KeptCopies, Storage } from './keeping.ts'
import type {
  Hit,
  LibraryChange,
  LibraryEntry,
  OpenResult,
  Progress,
  RunSummary,
  SearchFilter,
  SearchOutcome,
  SourceInfo,
  Task,
} from './library.ts'
import type { StepAddress } from './links.ts'
import type { Problem, RawRecord, Replay } from './model.ts'
import type { NotesChange } from './notes.ts'
import type { EditorChoice, Editors, FileTarget, Obstacle } from './opening-files.ts'
import type {
  ExportChoice,
  Exported,
  LastView,
  Preferences,
  SeenTimes,
  SwitchName,
  Theme,
  ViewOptions,
} from './preferences.ts'
import type { Coverage, RecorderLimits, RecorderStatus, SettingsChange } from './recording.ts'
import type { PastRestore, RestorePlan, RestoreResult } from './restore.ts'
import type { HunkOrigin, ReviewPrompt, ReviewState } from './review.ts'
import type { CustomPrice, LibraryUsage, Spend } from './usage.ts'
import type {
  Blame,
  Comparison,
  ComparisonEnd,
  ConversationItem,
  Cursor,
  Destination,
  DiagnosticsPage,
  FileEntry,
  FileView,
  GreenToRed,
  HistoryInfo,
  NodeContent,
  Outline,
  Range,
  ReplayMarks,
  Row,
  Side,
  TimelinePage,
} from './views.ts'

export interface RestoreTarget {
  moment: string
  side: Side
  files: string[]
  /** Restores the files that the node changed instead of `files`, if it changed any. */
  onlyChanged?: boolean
  /** Writes into the folder picked for this history with `chooseFolder` instead of the project. */
  inChosenFolder: boolean
}

/** Where a history's files are compared and written by default. */
export interface ProjectFolder {
  /** The folder that the user picked instead of a project folder that cannot be used. */
  chosen: string | null
  /** `chosen` is the scratch folder that Backtrail made for an example. */
  isScratch?: true
  /** Why the user has yet to pick one. */
  whyNeeded?: string
}

export interface PreparedPlan {
  id: number
  plan: RestorePlan
}

export interface CompareTarget {
  from: ComparisonEnd
  to: ComparisonEnd
  inChosenFolder: boolean
}

/** Answered by the engine's process. */
export interface EngineCalls {
  library(): Promise<{ entries: LibraryEntry[]; sources: SourceInfo[]; ready: boolean }>
  cancel(task: Task): Promise<void>
  /** Hits arrive as `hits` events with the same `id`. Each search cancels the one before. */
  search(id: number, query: string, filter: SearchFilter): Promise<SearchOutcome>
  /** The path is only compared with those that histories name. */
  fileLog(target: LogTarget): Promise<FileLog>
  /** The file on disk that the history changed under the name `path`. Its lines are looked up in every history. */
  fileBlame(key: string, path: string): Promise<FileBlame>
  changedPaths(): Promise<ChangedPath[]>
  /** Returns what Home shows about a history, or null if the call is cancelled. */
  runSummary(key: string): Promise<RunSummary | null>
  /** The gravest first, dismissed ones included. The history need not be open. */
  findings(key: string): Promise<Finding[]>
  usage(): Promise<LibraryUsage>
  setPrice(model: string, price: CustomPrice): Promise<void>

  openHistory(key: string): Promise<HistoryInfo>
  /** Returns null if the history spent nothing. */
  historyCost(key: string): Promise<Spend | null>
  costCauses(key: string): Promise<CostCauses>
  seek(key: string, leaf: string | null, to: Destination): Promise<Cursor>
  rows(key: string, start: number, count: number, range: Range | null): Promise<Row[]>
  timeline(key: string, leaf: string, from: number, to: number | null, pixels: number): Promise<TimelinePage>
  conversation(key: string, range: Range, isBrief: boolean): Promise<ConversationItem[]>
  outline(key: string, leaf: string): Promise<Outline>
  content(key: string, node: string, whole: boolean): Promise<NodeContent>
  raw(key: string, node: string): Promise<RawRecord[]>
  greenToRed(key: string, node: string): Promise<GreenToRed | null>
  stopTail(key: string): Promise<Diagnostic | null>
  diagnostics(key: string, range: Range | null, at: { start: number } | { row: number }): Promise<DiagnosticsPage>
  /** Returns the rows that match the query. Later `timeline` calls mark these matches. */
  find(key: string, query: string, asWords: boolean): Promise<number[]>
  replay(key: string, node: string): Promise<Replay | null>
  replayMarks(key: string, nodes: string[]): Promise<ReplayMarks>
  verify(key: string): Promise<{ problems: Problem[]; cancelled: boolean }>

  files(key: string, node: string, side: Side): Promise<FileEntry[]>
  file(key: string, node: string, side: Side, path: string, ignoreSizeLimit: boolean): Promise<FileView>
  /** The whole file on the old side of the diff that `file` gives. */
  linesBeforeStep(key: string, node: string, path: string): Promise<string[]>
  blame(key: string, node: string, side: Side, path: string): Promise<Blame>
  compare(key: string, target: CompareTarget): Promise<Comparison>
  compareFile(key: string, target: CompareTarget, path: string, ignoreSizeLimit: boolean): Promise<FileDiff>

  changes(key: string, scope: Scope): Promise<ChangeList>
  /** Null outside git. What is uncommitted needs the history's changes, which are costly for a long one. */
  gitStatus(key: string, withUncommitted: boolean): Promise<GitStatus | null>
  /** The commits on a branch of the history, each with its place on the timeline. */
  commitPlaces(key: string, leaf: string): Promise<(RunCommit & { x: number })[]>
  fileChanges(key: string, scope: Scope, path: string, ignoreSizeLimit: boolean): Promise<FileChanges>
  /** The whole file on the old side of `fileChanges`, from which folded context is expanded. */
  linesBeforeChange(key: string, scope: Scope, path: string): Promise<string[]>
  /** Has an entry for each hunk, or each tool call, of `fileChanges`. */
  hunkOrigins(key: string, scope: Scope, path: string): Promise<HunkOrigin[][]>
  reviewState(key: string, scope: Scope): Promise<ReviewState>
  reviewPrompt(key: string): Promise<ReviewPrompt>
  revertedChanges(key: string, scope: Scope): Promise<Reverted[]>
  /** Returns counts for the nodes that changed files. A prompt's counts cover its whole turn. */
  changeCounts(key: string, nodes: string[]): Promise<Record<string, ChangeCounts>>

  /** The file's absolute path on this machine if it has one, and otherwise as the history records it. */
  fullPath(target: FileTarget): Promise<string>
  projectFolder(key: string): Promise<ProjectFolder>
  planRestore(key: string, target: RestoreTarget): Promise<PreparedPlan>
  planRevert(key: string, target: RevertTarget, inChosenFolder: boolean): Promise<PreparedPlan>
  planPutBack(key: string): Promise<PreparedPlan>
  planFromJournal(restore: string, action: 'undo' | 'finish'): Promise<PreparedPlan>
  planDiff(plan: number, path: string, ignoreSizeLimit: boolean): Promise<FileDiff>
  linesBeforePlan(plan: number, path: string): Promise<string[]>
  applyPlan(plan: number, paths: string[]): Promise<RestoreResult & { followUp: string[] }>
  pastRestores(): Promise<PastRestore[]>

  /** `inChosenFolder` makes the fork in the folder that was picked with `chooseForkFolder`. */
  planFork(
    key: string,
    target: { node: string; branch?: string; inChosenFolder: boolean },
  ): Promise<{ id: number; plan: ForkPlan }>
  applyFork(plan: number): Promise<MadeFork>
  forks(): Promise<Fork[]>
  /** `hasPrompt` is false if the prompt cannot be passed on the command line. */
  forkCommand(fork: string, prompt: string): Promise<{ command: string; hasPrompt: boolean }>
  /** The fork's summary followed by `prompt`, with secrets masked in both. */
  forkSummary(fork: string, prompt: string): Promise<string>
  planForkRemoval(fork: string): Promise<RemovalPlan>
  removeFork(fork: string): Promise<void>
  compareAttempts(key: string): Promise<AttemptComparison>
  attemptDiff(key: string, path: string, ignoreSizeLimit: boolean): Promise<FileDiff>
  suggestBisect(key: string, request: BisectRequest): Promise<BisectSuggestion>
  planBisect(key: string, range: BisectRange): Promise<BisectPlan>

  recorderStatus(): Promise<RecorderStatus>
  /** If `sources` is empty, the plan covers every tool that is in use. */
  planRecorder(isOn: boolean, sources: string[]): Promise<SettingsChange[]>
  applyRecorder(): Promise<void>
  setRecorderLimits(limits: RecorderLimits): Promise<void>
  coverage(key: string): Promise<Coverage | null>
  /** The likely reason why the history has no snapshots although the recorder was on. */
  whyUnrecorded(key: string): Promise<string | null>
  /** What keeps the recorder from working now. */
  recorderFaults(): Promise<string[]>

  /** Returns null if the user has already answered the offer, or if there is nothing to keep. */
  keepOffer(): Promise<KeepOffer | null>
  /** Turning it either on or off counts as answering the offer from `keepOffer`. */
  setAutoKeep(isOn: boolean): Promise<void>
  /** Copies a history into the vault, or all histories if `key` is null. Returns null if the user cancels. */
  keep(key: string | null): Promise<KeepResult | null>
  keptCopies(key: string): Promise<KeptCopies>
  storage(): Promise<Storage>
  /** The history's updated entry arrives afterwards as a `library` event. */
  changeNotes(key: string, change: NotesChange): Promise<void>
  planForget(key: string): Promise<ForgetPlan>
  forget(key: string): Promise<void>
  planBundle(key: string, withUnchanged: boolean): Promise<BundlePlan>
}

/** Answered by Electron's main process. */
export interface DesktopCalls {
  /** Signals that the window is ready for events. Paths and links that were waiting are then opened. */
  start(): Promise<Preferences>
  /** The newest runs that had ended when the window last listed them. It does not wait for the engine. */
  lastListed(): Promise<LibraryEntry[]>
  chooseAndOpen(what: 'folder' | 'file'): Promise<void>
  openExample(): Promise<void>
  forgetPlace(place: string): Promise<void>
  /** Undoes the last `forgetPlace`. */
  rememberPlaceAgain(): Promise<void>
  chooseFolder(key: string): Promise<string | null>
  chooseForkFolder(key: string): Promise<string | null>
  openForkInTerminal(fork: string, prompt: string): Promise<void>
  /** Asks the user to confirm the command, and returns null if they do not. Progress arrives as `bisect` events. */
  bisect(key: string, range: BisectRange, command: string): Promise<BisectResult | null>
  /** Returns null if the user cancels. */
  exportHistory(key: string, choice: ExportChoice): Promise<Exported | null>
  /** Returns the saved file's path, or null if the user cancels. */
  savePatch(key: string, scope: Scope): Promise<string | null>
  /** Saves the bundle that `planBundle` described. Returns its path, or null if the user cancels. */
  saveBundle(key: string): Promise<string | null>
  openOtherCopy(key: string, time: number): Promise<void>
  reveal(key: string): Promise<void>
  editors(): Promise<Editors>
  /** Returns false if the user does not confirm a custom command. */
  chooseEditor(choice: EditorChoice): Promise<boolean>
  openInEditor(target: FileTarget): Promise<Obstacle | null>
  revealFile(target: FileTarget): Promise<Obstacle | null>
  /** Opens or reveals the file that was saved last. */
  showSaved(how: 'open' | 'reveal'): Promise<void>
  /** Shows a desktop notification. Clicking it opens `history`. */
  notify(title: string, body: string, history: StepAddress): Promise<void>
  copy(text: string): Promise<void>
  openLink(url: string): Promise<void>
  setTheme(theme: Theme): Promise<void>
  zoom(change: -1 | 0 | 1): Promise<void>
  rememberPane(name: string, size: number): Promise<void>
  rememberView(view: LastView): Promise<void>
  rememberViewOptions(options: ViewOptions): Promise<void>
  rememberSwitch(name: SwitchName, isOn: boolean): Promise<void>
  rememberSeen(seen: SeenTimes): Promise<void>
  /** `history` is a key of `Preferences.dismissed`. */
  rememberDismissed(history: string, findings: string[]): Promise<void>
}

export type Calls = EngineCalls & DesktopCalls

export interface Events {
  library: LibraryChange
  /** Every remembered place has been read. */
  libraryReady: null
  progress: { task: Task; progress: Progress | null }
  history: HistoryInfo
  hits: { id: number; hits: Hit[] }
  bisect: BisectProgress
  opened: OpenResult
  link: StepAddress
  places: string[]
  failure: string
  command: CommandId
  engine: 'restarted' | 'given-up'
}

export type Emit = <Name extends keyof Events>(name: Name, payload: Events[Name]) => void

export const CHANNELS = { call: 'backtrail:call', drop: 'backtrail:drop', event: 'backtrail:event' } as const

/**
 * These calls return large results, so they are sent as JSON text. Text reaches the page many times faster than objects
 * do.
 */
export const SENT_AS_TEXT = ['library', 'rows', 'conversation'] as const

export type CallResponse<T> = { value: T; error?: undefined } | { error: string }

/** What the preload script puts on `window.backtrail`. `Dropped` is the DOM's `File`. */
export interface Bridge<Dropped> {
  call<Name extends keyof Calls>(
    name: Name,
    ...args: Parameters<Calls[Name]>
  ): Promise<CallResponse<Name extends (typeof SENT_AS_TEXT)[number] ? string : Awaited<ReturnType<Calls[Name]>>>>
  openDropped(files: Dropped[]): Promise<void>
  on<Name extends keyof Events>(name: Name, listener: (payload: Events[Name]) => void): void
}
