// Tracks the cost of the open history. Graph rows and turns include their own costs, so they are fetched again once the
// total has been computed.
import { useEffect } from 'react'
import { create } from 'zustand'
import { messageOf } from '../../shared/errors.ts'
import type { Spend } from '../../shared/usage.ts'
import { call } from '../bridge.ts'
import { useHistory, useOpen } from '../history/store.ts'
import { useLibrary } from '../library/store.ts'

/**
 * The first request is delayed so that the history's last rows are drawn first. Computing the cost keeps the engine and
 * its threads busy.
 */
const FIRST_WAIT_MS = 250
const SHORTEST_PAUSE_MS = 1000
/**
 * The pause between requests is this multiple of the last request's duration, because a running child may have to be
 * read again in full.
 */
const PAUSE_FACTOR = 10
const LONGEST_PAUSE_MS = 30_000

interface HistoryCost {
  spend: Spend | null
  error?: string
  version: number
}

const useCost = create<HistoryCost>(() => ({ spend: null, version: 0 }))

function follow(key: string): () => void {
  let isDue = true
  let isBusy = true
  let isStopped = false
  let isFirst = true
  async function fetchCost(): Promise<void> {
    if (isBusy || !isDue || isStopped) return
    isBusy = true
    isDue = false
    const started = performance.now()
    const answer = await call('historyCost', key).then(
      (spend) => ({ spend, error: undefined }),
      (error: unknown) => ({ spend: null, error: messageOf(error) }),
    )
    const { spend, error, version } = useCost.getState()
    const isNew = JSON.stringify(answer) !== JSON.stringify({ spend, error })
    if (!isStopped && isNew) useCost.setState({ ...answer, version: version + 1 })
    // The first request includes reading that is not repeated, so its duration does not set the pause.
    const pause = isFirst ? 0 : Math.min(LONGEST_PAUSE_MS, (performance.now() - started) * PAUSE_FACTOR)
    isFirst = false
    setTimeout(resume, Math.max(SHORTEST_PAUSE_MS, pause))
  }
  function resume(): void {
    isBusy = false
    void fetchCost()
  }
  function invalidate(): void {
    isDue = true
    void fetchCost()
  }
  const stops = [
    useHistory.subscribe(({ open }, before) => open?.info.revision !== before.open?.info.revision && invalidate()),
    useLibrary.subscribe(({ entries }, before) => entries !== before.entries && invalidate()),
  ]
  setTimeout(resume, FIRST_WAIT_MS)
  return () => {
    isStopped = true
    for (const stop of stops) stop()
    useCost.setState({ spend: null, error: undefined })
  }
}

/** Starts tracking the cost, so only one component may use this hook. */
export function useHistoryCost(): HistoryCost {
  const { key, loaded } = useOpen(({ info }) => info)
  const isWhole = loaded === 1
  useEffect(() => (isWhole ? follow(key) : undefined), [key, isWhole])
  return useCost()
}

/** Use this instead of the history's revision for a call whose result includes costs. */
export function useCostedRevision(): string {
  return `${useOpen(({ info }) => info.revision)} ${useCost(({ version }) => version)}`
}
