// Saves the view options as they change, and restores them on the next launch.

import { STATUSES } from '../../shared/model.ts'
import type { ViewOptions } from '../../shared/preferences.ts'
import { call } from '../bridge.ts'
import { useDiffLayout } from '../content/diff-layout.ts'
import { SPEEDS, usePlayer } from '../history/playback.ts'
import { filterLibrary, useLibrary } from '../library/store.ts'
import { hidePane, PANES, useHiddenPanes } from '../shell/panes.ts'

function currentOptions(): ViewOptions {
  const { source, status } = useLibrary.getState().filter
  return {
    hiddenPanes: PANES.filter((pane) => useHiddenPanes.getState()[pane]),
    diffLayout: useDiffLayout.getState(),
    speed: usePlayer.getState().speed,
    source: source ?? undefined,
    status: status ?? undefined,
  }
}

function saveOptionsOnChange(): void {
  let sent = JSON.stringify(currentOptions())
  function send(): void {
    const options = currentOptions()
    if (JSON.stringify(options) !== sent) void call('rememberViewOptions', options)
    sent = JSON.stringify(options)
  }
  for (const store of [useHiddenPanes, useDiffLayout, usePlayer, useLibrary]) store.subscribe(send)
}

export function restoreViewOptions({ hiddenPanes, diffLayout, speed, source, status }: ViewOptions): void {
  for (const pane of PANES) if (hiddenPanes?.includes(pane)) hidePane(pane)
  if (diffLayout === 'split') useDiffLayout.setState(diffLayout, true)
  if (speed !== undefined && SPEEDS.includes(speed)) usePlayer.setState({ speed })
  filterLibrary({ source: source ?? null, status: STATUSES.find((name) => name === status) ?? null })
  saveOptionsOnChange()
}
