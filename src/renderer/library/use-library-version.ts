import { useEffect, useState } from 'react'
import { useLibrary } from './store.ts'

const SETTLE_MS = 3000

/**
 * Returns a number that increases when histories change. It is throttled, so that costly calls are not repeated for
 * every appended line.
 */
export function useLibraryVersion(): number {
  const [version, setVersion] = useState(0)
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined
    const unsubscribe = useLibrary.subscribe(({ entries }, before) => {
      if (entries === before.entries) return
      timer ??= setTimeout(() => {
        timer = undefined
        setVersion((last) => last + 1)
      }, SETTLE_MS)
    })
    return () => {
      unsubscribe()
      clearTimeout(timer)
    }
  }, [])
  return version
}
