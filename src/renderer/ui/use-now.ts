import { useEffect, useState } from 'react'

const TICK_MS = 20_000

/** Returns the current time, updated often enough for ages that are shown to the minute. */
export function useNow(): number {
  const [now, setNow] = useState(Date.now)
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), TICK_MS)
    return () => clearInterval(timer)
  }, [])
  return now
}
