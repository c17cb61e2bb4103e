import { create } from 'zustand'
import type { Preferences } from '../../shared/preferences.ts'

export const usePreferences = create<Preferences>(() => ({
  places: [],
  theme: 'system',
  panes: {},
  home: '',
  left: {},
}))

/** With `~` for the home folder. */
export function shortPath(path: string): string {
  const { home } = usePreferences.getState()
  return home.length > 1 && `${path}/`.startsWith(`${home}/`) ? `~${path.slice(home.length)}` : path
}

export function lastName(path: string): string {
  return path.split(/[\\/]/).findLast(Boolean) ?? path
}
