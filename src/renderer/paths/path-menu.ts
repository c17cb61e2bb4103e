// The context menu that every file path has.

import type { KeyboardEvent, MouseEvent } from 'react'
import { create } from 'zustand'
import type { FileTarget, Obstacle } from '../../shared/opening-files.ts'
import { call } from '../bridge.ts'
import { showLog } from '../history/pages.ts'
import { currentHistory } from '../history/store.ts'
import { copy, showFailure } from '../shell/messages.ts'
import { shortPath } from '../shell/preferences.ts'
import { anchorAtPointer, anchorBelow, asksForMenu, type MenuAnchor, type MenuGroups, openMenu } from '../ui/Menu.tsx'
import { pathsIn } from './paths-in-text.ts'
import { isAbsolute } from './tree-rows.ts'

const MOST_PATHS = 12

export interface FailedOpening extends Obstacle {
  how: 'openInEditor' | 'revealFile'
  target: FileTarget
}

/** The file that could not be opened. A dialog says why. */
export const useFailedOpening = create<FailedOpening | null>(() => null)

export async function openOutside(how: FailedOpening['how'], target: FileTarget): Promise<void> {
  const obstacle = await call(how, target).catch(showFailure)
  useFailedOpening.setState(obstacle ? { ...obstacle, how, target } : null, true)
}

/** A dialog acts on the history behind it, so it is closed before the log replaces that history. */
export function showHistoryOf({ path, key }: FileTarget): void {
  const dialogs = [...document.querySelectorAll<HTMLDialogElement>('dialog[open]')]
  if (dialogs.some((dialog) => dialog.getAttribute('closedby') === 'none')) return
  for (const dialog of dialogs) dialog.close()
  showLog({ path, key })
}

/** Without a `key`, the path belongs to the open history. */
export function pathMenu(given: FileTarget, isFolder = false): MenuGroups {
  const target = { ...given, key: given.isLocal ? undefined : (given.key ?? currentHistory()?.info.key) }
  const isRelative = !isAbsolute(target.path) && !target.path.startsWith('~')
  return [
    [
      ...(isFolder ? [] : [{ label: 'Open in editor', run: () => openOutside('openInEditor', target) }]),
      { label: 'Reveal', run: () => openOutside('revealFile', target) },
      { label: 'Copy path', run: async () => copy(await call('fullPath', target), 'the path') },
      ...(isRelative ? [{ label: 'Copy relative path', run: () => copy(target.path, 'the path') }] : []),
      { label: 'History', run: () => showHistoryOf(target) },
    ],
  ]
}

/** Opens the menu of the one path, or asks which of several is meant. */
export function offerPaths(anchor: MenuAnchor, targets: readonly FileTarget[]): void {
  const distinct = [...new Map(targets.map((target) => [target.path, target])).values()].slice(0, MOST_PATHS)
  const choices = distinct.map((target) => ({ label: shortPath(target.path), run: () => offerPaths(anchor, [target]) }))
  openMenu(anchor, distinct.length === 1 ? pathMenu(distinct[0] as FileTarget) : [choices])
}

/** A right-click on selected text keeps the system's menu, which copies it. */
export function isOnSelection({ target }: MouseEvent): boolean {
  const selection = getSelection()
  // macOS selects the word under the pointer on a right-click, so one word does not count.
  const isOwnWord = navigator.platform.startsWith('Mac') && !/\s/.test(String(selection))
  return Boolean(selection && !selection.isCollapsed && !isOwnWord && selection.containsNode(target as Node, true))
}

/** The handlers that open a menu on a right-click, the menu key or Shift+F10. */
export function menuHandlers(open: (anchor: MenuAnchor) => void): {
  onContextMenu(event: MouseEvent): void
  onKeyDown(event: KeyboardEvent): void
} {
  return {
    onContextMenu: (event) => event.defaultPrevented || open(anchorAtPointer(event)),
    onKeyDown(event) {
      if (event.defaultPrevented || !asksForMenu(event)) return
      event.preventDefault()
      open(anchorBelow(event.target as Element))
    },
  }
}

/** Returns the path that is written under the pointer, as in a stack trace or a sentence. */
function pathAtPointer({ clientX, clientY }: MouseEvent): FileTarget | undefined {
  const { offsetNode, offset = 0 } = document.caretPositionFromPoint(clientX, clientY) ?? {}
  const found = pathsIn(offsetNode?.nodeValue ?? '').find(({ start, end }) => start <= offset && offset <= end)
  return found && { path: found.path, line: found.line }
}

export function offerPathAtPointer(event: MouseEvent): void {
  const target = event.defaultPrevented || isOnSelection(event) ? undefined : pathAtPointer(event)
  if (target) openMenu(anchorAtPointer(event), pathMenu(target))
}
