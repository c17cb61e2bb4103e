// What each command in shared/commands.ts does, and when it is available.
import type { CommandId } from '../../shared/commands.ts'
import type { LibraryEntry } from '../../shared/library.ts'
import { linkTo } from '../../shared/links.ts'
import type { Cursor, Landmark } from '../../shared/views.ts'
import { type Layout, show, useLayout } from '../app/layout.ts'
import { copy, showStatus } from '../app/messages.ts'
import { showHome, showPage } from '../app/pages.ts'
import { togglePane } from '../app/panes.ts'
import { toggleSwitch } from '../app/preferences.ts'
import { call } from '../bridge.ts'
import { currentMoment, type Moment, useFiles } from '../files/store.ts'
import { rangeWith } from '../history/cursor.ts'
import { currentEntryOf } from '../history/entry.ts'
import {
  backToParent,
  currentHistory,
  moveTo,
  type OpenHistoryState,
  openChild,
  openHistory,
  parentOfOpen,
  setRange,
} from '../history/store.ts'
import { verify } from '../inspector/verification.ts'
import { showChangedFiles } from '../log/store.ts'
import { edit } from '../notes/store.ts'
import { changeSpeed, pause, step, togglePlay } from '../player/store.ts'
import { preview, previewRedoOfLast, previewRestore, previewRevert, previewUndoOfLast } from '../restore/store.ts'
import { useFind, walkMatches } from '../search/find.ts'
import { fitTimeline, zoomTimeline } from '../timeline/view.ts'
import { focusSoon } from '../ui/focus.ts'
import { showUsage } from '../usage/store.ts'
import { ENTRY_ACTIONS } from './entry-actions.ts'

/** Returns the function to run, or a message that says why the command is not available. */
type Action = () => (() => unknown) | string

const ZOOM_STEP = 1.6

const always =
  (run: () => unknown): Action =>
  () =>
    run

const withHistory =
  (run: (open: OpenHistoryState) => unknown): Action =>
  () => {
    const open = currentHistory()
    return open ? () => run(open) : 'Open a history first.'
  }

const withOpenEntry = (command: CommandId): Action =>
  withHistory((open) => ENTRY_ACTIONS[command]?.(currentEntryOf(open)))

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
    return () => {
      pause()
      return run(moment, key)
    }
  }

/** Makes `action` available only while `isMet` returns true. `otherwise` is the message for when it does not. */
const onlyIf =
  (isMet: () => unknown, otherwise: string, action: Action): Action =>
  () =>
    isMet() ? action() : otherwise

function showing(change: Partial<Layout>, focus: string): () => void {
  return () => {
    show(change)
    focusSoon(focus)
  }
}

const toggleConversationSwitch = (name: 'brief' | 'outline') => (): void => {
  toggleSwitch(name)
  showing({ steps: 'conversation' }, 'steps')()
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
  withCursor(({ node }) => previewRevert({ scope: { of, node: node.id }, files: [] }))

const ACTIONS: Record<CommandId, Action> = {
  openFolder: always(() => call('chooseAndOpen', 'folder')),
  openFile: always(() => call('chooseAndOpen', 'file')),
  openExample: always(() => call('openExample')),
  export: withHistory(() => show({ dialog: 'export' })),
  recorder: always(() => show({ dialog: 'recorder' })),
  verify: withHistory(({ info }) => verify(info.key)),
  reveal: withOpenEntry('reveal'),
  copyResume: onlyIf(
    () => currentHistory()?.info.resume,
    'No command resumes this history.',
    withHistory(({ info }) => copy(info.resume ?? '', 'the resume command')),
  ),
  copyHistoryId: withOpenEntry('copyHistoryId'),
  copyNodeId: withCursor(({ node }) => copy(node.id, 'the node’s id')),
  copyLink: withCursor(({ node }, { entry }) => copy(linkTo({ ...entry, node: node.id }), 'the link')),

  star: withOpenEntry('star'),
  rename: withOpenEntry('rename'),
  note: withOpenEntry('note'),
  bookmark: withCursor(({ node }, open) => edit({ entry: currentEntryOf(open), field: 'bookmark', node: node.id })),
  keep: withOpenEntry('keep'),
  putBack: withHistory(({ info }) => preview({ action: 'putBack', of: info.key })),
  forget: withOpenEntry('forget'),
  storage: always(() => showPage('storage')),

  search: always(showing({ sidebar: 'search' }, 'search')),
  find: withCursor(() => {
    useFind.setState({ isOpen: true })
    focusSoon('find')
  }),
  nextMatch: withCursor(() => walkMatches(1)),
  previousMatch: withCursor(() => walkMatches(-1)),
  focusLibrary: always(showing({ sidebar: 'library' }, 'library-filter')),

  palette: always(() => show({ dialog: 'palette' })),
  home: always(() => {
    showHome()
    focusSoon('home')
  }),
  brief: withCursor(toggleConversationSwitch('brief')),
  outline: withCursor(toggleConversationSwitch('outline')),
  toggleSidebar: always(() => togglePane('sidebar')),
  toggleTimeline: withCursor(() => togglePane('timeline')),
  toggleInspector: withCursor(() => togglePane('inspector')),
  notifications: always(() => showStatus(`Notifications are ${toggleSwitch('muted') ? 'off' : 'on'}.`)),
  showGraph: withCursor(showing({ steps: 'graph' }, 'steps')),
  showConversation: withCursor(showing({ steps: 'conversation' }, 'steps')),
  showChanges: withCursor(showing({ steps: 'changes' }, 'steps')),
  showDetail: withCursor(showing({ inspector: 'detail' }, 'inspector')),
  showFiles: withCursor(showing({ inspector: 'files' }, 'inspector')),
  showStderr: withCursor(showing({ inspector: 'stderr' }, 'inspector')),
  showRaw: withCursor(showing({ inspector: 'raw' }, 'inspector')),
  showProblems: withCursor(showing({ inspector: 'problems' }, 'inspector')),
  showRequest: onlyIf(
    () => currentHistory()?.info.canReplay,
    'This source does not record its requests.',
    withCursor(() => show({ dialog: 'request' })),
  ),
  timelineIn: withCursor(() => zoomTimeline(ZOOM_STEP)),
  timelineOut: withCursor(() => zoomTimeline(1 / ZOOM_STEP)),
  timelineFit: withCursor(fitTimeline),
  rangeStart: withCursor((cursor, { range }) => setRange(rangeWith('from', cursor, range))),
  rangeEnd: withCursor((cursor, { range }) => setRange(rangeWith('to', cursor, range))),
  themeSystem: always(() => call('setTheme', 'system')),
  themeLight: always(() => call('setTheme', 'light')),
  themeDark: always(() => call('setTheme', 'dark')),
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
  nextPrompt: jump('prompt', 1),
  previousPrompt: jump('prompt', -1),
  nextEdit: jump('edit', 1),
  previousEdit: jump('edit', -1),
  nextFailure: jump('failure', 1),
  previousFailure: jump('failure', -1),
  goTo: withCursor(() => show({ dialog: 'goTo' })),
  openChild: onlyIf(
    () => currentHistory()?.cursor?.node.children?.length,
    'This step started no child agent.',
    withCursor(({ node }) => openChild(node.children?.[0] ?? '').then(() => focusSoon('steps'))),
  ),
  back: onlyIf(
    parentOfOpen,
    'This history has no parent.',
    always(() => backToParent().then(() => focusSoon('steps'))),
  ),

  usage: always(showUsage),
  changedFiles: always(showChangedFiles),
  restoreFile: withFiles((moment) => {
    const { path } = useFiles.getState()
    if (path !== null && useLayout.getState().inspector === 'files') return restore(moment, [path])
    showing({ inspector: 'files' }, 'inspector')()
    showStatus('Pick the file, then press R again.')
  }),
  restoreSnapshot: withFiles((moment) => restore(moment, [])),
  restoreStep: withFiles(({ node: { id, kind }, side }) =>
    previewRestore({
      moment: id,
      // The state on screen: Files shows the side that it names, and Detail what the step left.
      side: useLayout.getState().inspector === 'files' ? side : kind === 'prompt' ? 'before' : 'after',
      files: [],
      onlyChanged: kind !== 'prompt',
    }),
  ),
  revertStep: revert('step'),
  revertTurn: revert('turn'),
  undoRestore: always(previewUndoOfLast),
  redoRestore: always(previewRedoOfLast),
  pastRestores: always(() => show({ dialog: 'pastRestores' })),
  toggleSide: withFiles(({ side }) => {
    show({ inspector: 'files' })
    useFiles.setState({ side: side === 'after' ? 'before' : 'after' })
  }),
  blame: withFiles(() => {
    const wasShowing = useLayout.getState().inspector === 'files'
    show({ inspector: 'files' })
    useFiles.setState(({ mode }) =>
      mode === 'blame' && wasShowing ? { mode: 'changes' } : { mode: 'blame', isPinned: wasShowing },
    )
  }),
  clearBase: onlyIf(
    () => useFiles.getState().base,
    'No node is marked.',
    always(() => useFiles.setState({ base: null })),
  ),
  markBase: withFiles((base) => {
    if (useFiles.getState().base?.node.id === base.node.id) return useFiles.setState({ base: null })
    useFiles.setState({ base })
    showStatus('Marked. Go to another node, on any branch, and press C to compare.')
  }),
  compare: onlyIf(
    () => useFiles.getState().base,
    'Mark a node to compare from first, with M.',
    withFiles((to, key) => useFiles.setState(({ base }) => ({ comparison: base && { key, from: base, to } }))),
  ),
  compareDisk: withFiles((from, key) => useFiles.setState({ comparison: { key, from, to: 'disk' } })),

  shortcuts: always(() => show({ dialog: 'shortcuts' })),
}

export function isAvailable(command: CommandId): boolean {
  return typeof ACTIONS[command]() !== 'string'
}

export function runCommand(command: CommandId): void {
  const run = ACTIONS[command]()
  if (typeof run === 'string') showStatus(run)
  else run()
}

/** Shows a context menu of the commands that are available now, and runs the one that the user picks. */
export async function offerCommands(commands: readonly CommandId[]): Promise<void> {
  const picked = await call('contextMenu', commands.filter(isAvailable))
  if (picked) runCommand(picked)
}

/** Shows the context menu of a library entry. Its history is opened only if the picked command needs it. */
export async function offerCommandsFor(entry: LibraryEntry, commands: readonly CommandId[]): Promise<void> {
  const isOpen = (): boolean => currentHistory()?.info.key === entry.key
  if (isOpen()) return offerCommands(commands)
  const picked = await call('contextMenu', [...commands])
  if (!picked) return
  const action = ENTRY_ACTIONS[picked]
  if (action) await action(entry)
  else {
    await openHistory(entry.key)
    if (isOpen()) runCommand(picked)
  }
}
