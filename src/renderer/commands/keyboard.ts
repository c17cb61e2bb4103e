import { COMMAND_IDS, COMMANDS } from '../../shared/commands.ts'
import { useFiles } from '../files/store.ts'
import { currentHistory, setRange } from '../history/store.ts'
import { closeFind, useFind } from '../search/find.ts'
import { focusSoon } from '../ui/focus.ts'
import { acceleratorOf } from './accelerators.ts'
import { runCommand } from './actions.ts'

const BY_KEYS = new Map(COMMAND_IDS.map((id) => [COMMANDS[id].keys, id]))

/** Each press of Esc clears one thing: the find bar, then the range, then the compare mark. */
function handleEscape(isTyping: boolean): void {
  if (useFind.getState().isOpen) closeFind()
  else if (!isTyping && currentHistory()?.range) setRange(null)
  else if (!isTyping) useFiles.setState({ base: null })
  if (isTyping) focusSoon('steps')
}

export function handleKey(event: KeyboardEvent): void {
  if (event.defaultPrevented || event.isComposing || document.querySelector('dialog[open]')) return
  const target = event.target as Element
  const isTyping = target.matches('input')
  if (event.key === 'Escape') handleEscape(isTyping)
  const keys = acceleratorOf(event)
  const command = BY_KEYS.get(keys)
  const belongsToControl = isTyping
    ? !/^CmdOrCtrl|F3$/.test(keys)
    : keys === 'Space' && target.matches('button, select, summary')
  if (!command || belongsToControl) return
  event.preventDefault()
  runCommand(command)
}
