// Runs the commands of shared/commands.ts. The app registers what each one does, so that any view can show a command's
// button without importing the feature behind it.
import { COMMANDS, type CommandId } from '../../shared/commands.ts'
import type { LibraryEntry } from '../../shared/library.ts'
import { showStatus } from '../shell/messages.ts'
import type { MenuGroups, MenuItem } from '../ui/Menu.tsx'
import { shownKeys } from './accelerators.ts'

/**
 * Returns the function to run, or a message that says why the command is not available. `entry` is the history to act
 * on, where that is not the open one.
 */
export type Action = (entry?: LibraryEntry) => (() => unknown) | string

let actions: Record<CommandId, Action>

export function registerActions(all: Record<CommandId, Action>): void {
  actions = all
}

export function isAvailable(command: CommandId): boolean {
  return typeof actions[command]() !== 'string'
}

export function runCommand(command: CommandId, entry?: LibraryEntry): void {
  const run = actions[command](entry)
  if (typeof run === 'string') showStatus(run)
  else run()
}

export function menuItemOf(command: CommandId, entry?: LibraryEntry): MenuItem {
  const { label, keys } = COMMANDS[command]
  return { label, keys: keys && !entry ? shownKeys(keys) : undefined, run: () => runCommand(command, entry) }
}

/** Returns the menu of those commands that are available now. */
export function menuOf(groups: readonly (readonly CommandId[])[], entry?: LibraryEntry): MenuGroups {
  return groups.map((group) =>
    group.filter((command) => typeof actions[command](entry) !== 'string').map((command) => menuItemOf(command, entry)),
  )
}
