// What each command in shared/commands.ts does, and when it is available.

import type { CommandId } from '../../shared/commands.ts'
import type { LibraryEntry } from '../../shared/library.ts'
import { linkTo } from '../../shared/links.ts'
import type { Cursor, Landmark } from '../../shared/views.ts'
import { openBisect } from '../bisect/store.ts'
import { call } from '../bridge.ts'
import { showChanges } from '../changes/store.ts'
import type { Action } from '../commands/run.ts'
import { copyReview } from '../comments/CommentsDialog.tsx'
import { currentMoment, type Moment, useFiles } from '../files/store.ts'
import { hasDismissed, showDismissed } from '../findings/store.ts'
import { canTryAgain, showFork } from '../fork/store.ts'
import { hasConversation } from '../history/applicable-views.ts'
import { rangeWith } from '../history/cursor.ts'
import { currentEntryOf } from '../history/entry.ts'
import { useFind, walkMatches } from '../history/find.ts'
import { goBack, goForward } from '../history/navigation.ts'
import { showPage, showSettings } from '../history/pages.ts'
import { changeSpeed, pause, step, togglePlay } from '../history/playback.ts'
import {
  currentHistory,
  movesDone,
  moveTo,
  type OpenHistoryState,
  openChild,
  openHistory,
  openParent,
  parentOfOpen,
  setRange,
} from '../history/store.ts'
import { verify } from '../history/verification.ts'
import { askToForget, keepNow, noteKeepingChanged } from '../keeping/store.ts'
import { edit, toggleStar } from '../notes/store.ts'
import { preview, previewRedoOfLast, previewRestore, previewRevert, previewUndoOfLast } from '../restore/store.ts'
import {
  type InspectorTab,
  openDialog,
  showInspector,
  showView,
  toggleInspector,
  useLayout,
  type ViewName,
} from '../shell/layout.ts'
import { copy, showStatus } from '../shell/messages.ts'
import { togglePane, usePanes } from '../shell/panes.ts'
import { setSwitch, setTheme, toggleSwitch } from '../shell/preferences.ts'
import { fitTimeline, zoomTimeline } from '../timeline/view.ts'
import { focusSoon } from '../ui/focus.ts'
import { showTooltipsOfFocused } from '../ui/Tooltip.tsx'

const ZOOM_STEP = 1.6
const NOT_RESUMABLE = 'No command resumes this history.'

const always =
  (run: () => unknown): Action =>
  () =>
    run

/** A library entry that is given is opened first. */
const withHistory =
  (run: (open: OpenHistoryState) => unknown): Action =>
  (entry) => {
    const open = currentHistory()
    if (!entry || entry.key === open?.info.key) return open ? () => run(open) : 'Open a history first.'
    return async () => {
      const opened = (await openHistory(entry.key)) && currentHistory()
      if (opened) await run(opened)
    }
  }

/** For commands that do not need the history to be open. */
const withEntry =
  (run: (entry: LibraryEntry) => unknown): Action =>
  (given) => {
    const open = currentHistory()
    const entry = given ?? (open && currentEntryOf(open))
    return entry ? () => run(entry) : 'Open a history first.'
  }

const withCursor =
  (run: (cursor: Cursor, open: OpenHistoryState) => unknown): Action =>
  () => {
    const open = currentHistory()
    const cursor = open?.cursor
    return cursor ? () => run(cursor, open) : 'Open a history that has steps first.'
  }

const withFiles =
  (run: (moment: Moment, key: string) => unknown): Action =>
  () => {
    const moment = currentMoment()
    const key = currentHistory()?.info.key
    if (!moment || key === undefined) return 'Open a history whose source records files.'
    return async () => {
      pause()
      // A click on a step just before this one may not have moved the cursor yet.
      await movesDone()
      return run(currentMoment() ?? moment, key)
    }
  }

/** Makes `action` available only while `isMet` returns true. `otherwise` is the message for when it does not. */
const onlyIf =
  (isMet: () => unknown, otherwise: string, action: Action): Action =>
  () =>
    isMet() ? action() : otherwise

const ofAttempt =
  (action: Action): Action =>
  (entry) =>
    (entry ?? currentHistory()?.entry)?.attemptOf ? action(entry) : 'This history is not a new attempt.'

const withConversation = (action: Action): Action =>
  onlyIf(hasConversation, 'This history has no conversation: it records the versions of a document.', action)

const inView = (view: ViewName): Action =>
  withCursor(() => {
    showView(view)
    focusSoon('steps')
  })

const inInspector = (tab: InspectorTab): Action =>
  withCursor(() => {
    showInspector(tab)
    focusSoon('inspector')
  })

const inSidebar = (id: string): Action =>
  always(() => {
    usePanes.setState({ sidebar: true })
    focusSoon(id)
  })

const toggleConversationSwitch = (name: 'brief' | 'outline') => (): void => {
  toggleSwitch(name)
  showView('conversation')
  focusSoon('steps')
}

const jump = (landmark: Landmark, direction: 1 | -1): Action =>
  withCursor(async ({ position }) => {
    await moveTo((from) => ({ landmark, from: from.position, direction }))
    if (currentHistory()?.cursor?.position === position)
      showStatus(`No ${direction > 0 ? 'later' : 'earlier'} ${landmark} on this branch.`)
  })

function restore({ node, side }: Moment, files: string[]): void {
  previewRestore({ moment: node.id, side, files })
}

const revert = (of: 'step' | 'turn'): Action =>
  withCursor(async (cursor) => {
    await movesDone()
    const { node } = currentHistory()?.cursor ?? cursor
    previewRevert({ scope: { of, node: node.id }, files: [] })
  })

export const ACTIONS: Record<CommandId, Action> = {
  openFolder: always(() => call('chooseAndOpen', 'folder')),
  openFile: always(() => call('chooseAndOpen', 'file')),
  openExample: always(() => call('openExample')),
  export: withHistory(() => openDialog('export')),
  recorder: always(() => showSettings('recorder')),
  about: withHistory(() => openDialog('about')),
  settings: always(() => showSettings('general')),
  verify: withHistory(({ info }) => verify(info.key)),
  showDismissed: () => (hasDismissed() ? showDismissed : 'No finding of this history is dismissed.'),
  reveal: withEntry(({ key }) => call('reveal', key)),
  copyResume: (entry) =>
    !entry && !currentHistory()?.info.resume
      ? NOT_RESUMABLE
      : withHistory(({ info }) => (info.resume ? copy(info.resume, 'the resume command') : showStatus(NOT_RESUMABLE)))(
          entry,
        ),
  copyHistoryId: withEntry(({ id }) => copy(id, 'the history’s id')),
  copyNodeId: withCursor(({ node }) => copy(node.id, 'the step’s id')),
  copyLink: withCursor(({ node }, { entry }) => copy(linkTo({ ...entry, node: node.id }), 'the link')),

  star: withEntry((entry) => toggleStar(entry).finally(noteKeepingChanged)),
  rename: withEntry((entry) => edit({ entry, field: 'name' })),
  note: withEntry((entry) => edit({ entry, field: 'note' })),
  bookmark: withCursor(({ node }, open) => edit({ entry: currentEntryOf(open), field: 'bookmark', node: node.id })),
  keep: withEntry(({ key }) => keepNow(key)),
  putBack: withHistory(({ info }) => preview({ action: 'putBack', of: info.key })),
  forget: withEntry(askToForget),
  storage: always(() => showSettings('storage')),

  search: inSidebar('search'),
  find: withCursor(() => {
    useFind.setState({ isOpen: true })
    focusSoon('find')
  }),
  nextMatch: withCursor(() => walkMatches(1)),
  previousMatch: withCursor(() => walkMatches(-1)),
  focusLibrary: inSidebar('library'),

  palette: always(() => openDialog('palette')),
  home: always(() => {
    showPage({ name: 'home' })
    focusSoon('home')
  }),
  brief: withConversation(withCursor(toggleConversationSwitch('brief'))),
  outline: withConversation(withCursor(toggleConversationSwitch('outline'))),
  toggleCosts: withConversation(withCursor(() => toggleSwitch('costs'))),
  toggleTimes: withCursor(() => toggleSwitch('times')),
  toggleSidebar: always(() => togglePane('sidebar')),
  toggleTimeline: withCursor(() => toggleSwitch('lanes')),
  toggleInspector: withCursor(toggleInspector),
  notifications: always(() => showStatus(`Notifications are ${toggleSwitch('muted') ? 'off' : 'on'}.`)),
  showGraph: inView('graph'),
  showConversation: withConversation(inView('conversation')),
  showChanges: inView('changes'),
  showFiles: inView('files'),
  showStep: inInspector('step'),
  showStderr: withConversation(inInspector('stderr')),
  showProblems: inInspector('problems'),
  showRaw: withCursor(() => {
    showInspector('step')
    setSwitch('details', true)
    setSwitch('raw', true)
    focusSoon('raw')
  }),
  showRequest: onlyIf(
    () => currentHistory()?.info.canReplay,
    'This source does not record its requests.',
    withCursor(() => openDialog('request')),
  ),
  timelineIn: withCursor(() => zoomTimeline(ZOOM_STEP)),
  timelineOut: withCursor(() => zoomTimeline(1 / ZOOM_STEP)),
  timelineFit: withCursor(fitTimeline),
  rangeStart: withCursor((cursor, { range }) => setRange(rangeWith('from', cursor, range))),
  rangeEnd: withCursor((cursor, { range }) => setRange(rangeWith('to', cursor, range))),
  themeSystem: always(() => setTheme('system')),
  themeLight: always(() => setTheme('light')),
  themeDark: always(() => setTheme('dark')),
  zoomIn: always(() => call('zoom', 1)),
  zoomOut: always(() => call('zoom', -1)),
  zoomReset: always(() => call('zoom', 0)),

  togglePlay: withCursor(togglePlay),
  faster: withCursor(() => changeSpeed(1)),
  slower: withCursor(() => changeSpeed(-1)),
  next: withCursor(() => step(1)),
  previous: withCursor(() => step(-1)),
  first: withCursor((_cursor, { range }) => moveTo({ position: range?.from ?? 0 })),
  last: withCursor(({ length }, { range }) => moveTo({ position: range?.to ?? length })),
  nextPrompt: withConversation(jump('prompt', 1)),
  previousPrompt: withConversation(jump('prompt', -1)),
  nextEdit: jump('edit', 1),
  previousEdit: jump('edit', -1),
  nextFailure: jump('failure', 1),
  previousFailure: jump('failure', -1),
  goTo: withCursor(() => openDialog('goTo')),
  openChild: onlyIf(
    () => currentHistory()?.cursor?.node.children?.length,
    'This step started no subagent.',
    withCursor(({ node }) => openChild(node.children?.[0] ?? '').then(() => focusSoon('steps'))),
  ),
  openParent: onlyIf(
    parentOfOpen,
    'This history has no parent.',
    always(() => openParent().then(() => focusSoon('steps'))),
  ),
  back: always(goBack),
  forward: always(goForward),

  usage: always(() => showPage({ name: 'usage' })),
  changedFiles: always(() => {
    showPage({ name: 'files' })
    focusSoon('changed-files-filter')
  }),
  restoreFile: withFiles((moment) => {
    const { path } = useFiles.getState()
    if (path !== null && useLayout.getState().view === 'files') return restore(moment, [path])
    showView('files')
    focusSoon('steps')
    showStatus('Pick the file, then press R again.')
  }),
  restoreSnapshot: withFiles((moment) => restore(moment, [])),
  restoreStep: onlyIf(
    () => currentHistory()?.cursor?.node.kind !== 'prompt',
    'A prompt changes no files of its own.',
    withFiles(({ node, side }) => previewRestore({ moment: node.id, side, files: [], onlyChanged: true })),
  ),
  reviewStep: withCursor(({ node }) => showChanges(node.kind === 'prompt' ? 'turn' : 'step')),
  reviewComments: withCursor(() => openDialog('comments')),
  copyReview: withCursor((_cursor, { info }) => copyReview(info.key)),
  revertStep: revert('step'),
  revertTurn: withConversation(revert('turn')),
  tryAgain: onlyIf(
    () => hasConversation() && canTryAgain(currentHistory()?.cursor?.node),
    'Go to a prompt or a step first.',
    withCursor(({ node }, { info }) => showFork({ action: 'make', key: info.key, node: node.id })),
  ),
  compareAttempts: ofAttempt(withEntry(({ key }) => showFork({ action: 'compare', key }))),
  removeFork: ofAttempt(withEntry(({ attemptOf }) => showFork({ action: 'remove', id: attemptOf?.fork ?? '' }))),
  bisect: onlyIf(
    () => currentHistory()?.cursor?.node.tools?.some(({ failed, tests }) => failed || tests?.passed === false),
    'Go to a step whose command failed first.',
    withCursor(({ node }) => openBisect({ bad: node.id })),
  ),
  undoRestore: always(previewUndoOfLast),
  redoRestore: always(previewRedoOfLast),
  pastRestores: always(() => showSettings('restores')),
  toggleSide: withFiles(() => {
    showView('files')
    useFiles.setState({ side: currentMoment()?.side === 'after' ? 'before' : 'after' })
  }),
  blame: withFiles(() => {
    const wasShowing = useLayout.getState().view === 'files'
    showView('files')
    useFiles.setState(({ mode }) =>
      mode === 'blame' && wasShowing ? { mode: 'changes' } : { mode: 'blame', isPinned: wasShowing },
    )
  }),
  clearBase: onlyIf(
    () => useFiles.getState().base,
    'No step is marked.',
    always(() => useFiles.setState({ base: null })),
  ),
  markBase: withFiles((base) => {
    if (useFiles.getState().base?.node.id === base.node.id) return useFiles.setState({ base: null })
    useFiles.setState({ base })
    showStatus('Marked. Go to another step, on any branch, and press C to compare.')
  }),
  compare: onlyIf(
    () => useFiles.getState().base,
    'Mark a step to compare from first, with M.',
    withFiles((to, key) => useFiles.setState(({ base }) => ({ comparison: base && { key, from: base, to } }))),
  ),
  compareDisk: withFiles((from, key) => useFiles.setState({ comparison: { key, from, to: 'disk' } })),

  explain: always(showTooltipsOfFocused),
  shortcuts: always(() => openDialog('shortcuts')),
}
