// Pages are views of the whole library. The window shows a page whenever no history is open.
import { create } from 'zustand'
import type { LogTarget } from '../../shared/file-log.ts'
import { closeDialog } from '../shell/layout.ts'
import { closeHistory, useHistory } from './store.ts'

export const SETTINGS_SECTIONS = ['general', 'recorder', 'storage', 'prices', 'folders', 'restores', 'forks'] as const
export type SettingsSection = (typeof SETTINGS_SECTIONS)[number]

export type Page =
  | { name: 'home' | 'files' | 'usage' }
  /** `wasDropped` means that the user opened this path, and may have expected it to hold histories. */
  | { name: 'log'; target: LogTarget; wasDropped: boolean }
  | { name: 'settings'; section: SettingsSection }

const HOME: Page = { name: 'home' }

export const usePage = create<Page>(() => HOME)

// A history that is closed without a page being chosen, such as one that is forgotten, is replaced by Home.
useHistory.subscribe(({ open }, before) => open && !before.open && usePage.setState(HOME, true))

export function showPage(page: Page): void {
  usePage.setState(page, true)
  closeDialog()
  closeHistory()
}

export const showSettings = (section: SettingsSection): void => showPage({ name: 'settings', section })

export const showLog = (target: LogTarget, wasDropped = false): void => showPage({ name: 'log', target, wasDropped })
