import { useMemo } from 'react'
import { useLibrary } from '../library/store.ts'
import { usePreferences } from '../shell/preferences.ts'
import { type Sections, sectionsOf } from './attention.ts'

export function useSections(ofLastListed = false): Sections {
  const entries = useLibrary((library) => (ofLastListed ? library.lastListed : library.entries))
  const seen = usePreferences((preferences) => preferences.seen)
  const dismissed = usePreferences((preferences) => preferences.dismissed)
  return useMemo(() => sectionsOf([...entries.values()], seen, Date.now(), dismissed), [entries, seen, dismissed])
}
