import { useEffect, useState } from 'react'
import { useLibrary } from './store.ts'

const SETTLE_MS = 3000

/** Grows as histories change, but not so often that a costly question is asked for every appended line. */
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
