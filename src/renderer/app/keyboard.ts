import { COMMAND_IDS, COMMANDS, type CommandId } from '../../shared/commands.ts'
import { acceleratorOf } from '../commands/accelerators.ts'
import { runCommand } from '../commands/run.ts'
import { useFiles } from '../files/store.ts'
import { closeFind, useFind } from '../history/find.ts'
import { currentHistory, setRange } from '../history/store.ts'
import { showStatus } from '../shell/messages.ts'
import { focusSoon } from '../ui/focus.ts'
import { closeMenu, isMenuOpen } from '../ui/Menu.tsx'
import { frontDialog } from '../ui/open-dialogs.ts'
import { unlessUnsaved } from '../ui/unsaved-text.ts'

const BY_KEYS = new Map(COMMAND_IDS.map((id) => [COMMANDS[id].keys, id]))

const isCovered = (): boolean => isMenuOpen() || document.querySelector('dialog[open], .popover') !== null

/** Each press of Esc clears one thing: the find bar, then the range, then the compare mark. */
function handleEscape(isTyping: boolean): void {
  if (useFind.getState().isOpen) closeFind()
  else if (!isTyping && currentHistory()?.range) setRange(null)
  else if (!isTyping) useFiles.setState({ base: null })
  if (isTyping) focusSoon('steps')
}

export function handleKey(event: KeyboardEvent): void {
  if (event.defaultPrevented || event.isComposing || isCovered()) return
  const target = event.target as Element
  const isTyping = target.matches('input, textarea')
  if (event.key === 'Escape') handleEscape(isTyping)
  const keys = acceleratorOf(event)
  const command = BY_KEYS.get(keys)
  const belongsToControl = isTyping
    ? !/^CmdOrCtrl|F\d$/.test(keys)
    : keys === 'Space' && target.matches('button, select, summary')
  if (!command || belongsToControl) return
  event.preventDefault()
  runCommand(command)
}

const BY_MOUSE_BUTTON: Record<number, CommandId> = { 3: 'back', 4: 'forward' }

export function handleMouseButton({ button }: MouseEvent): void {
  const command = BY_MOUSE_BUTTON[button]
  if (command && !isCovered()) runCommand(command)
}

/** These commands only change how the window looks, so they cannot disturb a dialog. */
const WORKS_IN_DIALOGS: readonly CommandId[] = [
  'zoomIn',
  'zoomOut',
  'zoomReset',
  'themeSystem',
  'themeLight',
  'themeDark',
]

/** The menu bar stays active above a modal dialog. Its commands must not change what that dialog shows or acts on. */
export function handleMenuCommand(command: CommandId): void {
  closeMenu()
  if (!frontDialog() || WORKS_IN_DIALOGS.includes(command)) runCommand(command)
  else unlessUnsaved(() => showStatus('Close this dialog first.'))
}
