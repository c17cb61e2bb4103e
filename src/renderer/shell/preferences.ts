import { create } from 'zustand'
import type { Preferences, SwitchName, Theme } from '../../shared/preferences.ts'
import { call } from '../bridge.ts'

export const usePreferences = create<Preferences>(() => ({
  places: [],
  theme: 'system',
  panes: {},
  home: '',
  lastView: {},
  switches: {},
  viewOptions: {},
  seen: { upTo: 0, histories: {} },
  dismissed: {},
}))

export const useSwitch = (name: SwitchName): boolean => usePreferences(({ switches }) => switches[name] ?? false)

export function setSwitch(name: SwitchName, isOn: boolean): void {
  usePreferences.setState(({ switches }) => ({ switches: { ...switches, [name]: isOn } }))
  void call('rememberSwitch', name, isOn)
}

/** Toggles and saves a switch, and returns its new value. */
export function toggleSwitch(name: SwitchName): boolean {
  const isOn = !usePreferences.getState().switches[name]
  setSwitch(name, isOn)
  return isOn
}

export function setTheme(theme: Theme): Promise<void> {
  usePreferences.setState({ theme })
  return call('setTheme', theme)
}

/** Abbreviates the home folder to `~`. */
export function shortPath(path: string): string {
  const { home } = usePreferences.getState()
  return home.length > 1 && `${path}/`.startsWith(`${home}/`) ? `~${path.slice(home.length)}` : path
}

export function baseName(path: string): string {
  return path.split(/[\\/]/).findLast(Boolean) ?? path
}
