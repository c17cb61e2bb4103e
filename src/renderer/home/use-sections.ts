import { useMemo } from 'react'
import { useLibrary } from '../library/store.ts'
import { usePreferences } from '../shell/preferences.ts'
import { type Sections, sectionsOf } from './attention.ts'

export function useSections(): Sections {
  const entries = useLibrary((library) => library.entries)
  const seen = usePreferences((preferences) => preferences.seen)
  const dismissed = usePreferences((preferences) => preferences.dismissed)
  return useMemo(() => sectionsOf([...entries.values()], seen, Date.now(), dismissed), [entries, seen, dismissed])
}
