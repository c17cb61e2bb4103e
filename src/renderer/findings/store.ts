// The findings of the open history, and their dismissal.
import { useEffect, useMemo } from 'react'
import { create } from 'zustand'
import type { Finding } from '../../shared/findings.ts'
import type { LibraryEntry } from '../../shared/library.ts'
import { call } from '../bridge.ts'
import { useOpenEntry } from '../history/entry.ts'
import { currentHistory, useOpen } from '../history/store.ts'
import { qualifiedId, undismissed } from '../library/findings.ts'
import { usePreferences } from '../shell/preferences.ts'
import { useCall } from '../ui/use-call.ts'

const useLoaded = create<{ key?: string; findings?: Finding[] }>(() => ({}))

/** One component calls this, so that the graph and the timeline need no call of their own. Returns its error. */
export function useLoadFindings(): string | undefined {
  const { key, revision, loaded } = useOpen(({ info }) => info)
  const known = useOpenEntry().findings?.map(({ id }) => id)
  const { value, error, args } = useCall('findings', loaded === 1 ? [key] : null, `${revision} ${known}`)
  useEffect(() => useLoaded.setState({ key: args?.[0], findings: value }), [args, value])
  return error
}

/** The findings that are not dismissed, the gravest first. */
export function useFindings(): Finding[] {
  const entry = useOpenEntry()
  const findings = useLoaded((loaded) => (loaded.key === entry.key ? loaded.findings : undefined))
  const dismissed = usePreferences((preferences) => preferences.dismissed)
  return useMemo(() => undismissed(entry, findings, dismissed), [entry, findings, dismissed])
}

function dismissedIn(entry: LibraryEntry): string[] {
  return usePreferences.getState().dismissed[qualifiedId(entry)] ?? []
}

function setDismissed(entry: LibraryEntry, ids: string[]): Promise<void> {
  usePreferences.setState(({ dismissed }) => ({ dismissed: { ...dismissed, [qualifiedId(entry)]: ids } }))
  return call('rememberDismissed', qualifiedId(entry), ids)
}

export const dismiss = (entry: LibraryEntry, { id }: Finding): Promise<void> =>
  setDismissed(entry, [...dismissedIn(entry), id])

export function hasDismissed(): boolean {
  const open = currentHistory()
  return open !== null && dismissedIn(open.entry).length > 0
}

export async function showDismissed(): Promise<void> {
  const open = currentHistory()
  if (open) await setDismissed(open.entry, [])
}
