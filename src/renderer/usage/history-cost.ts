// The cost of the open history. Rows and turns carry their own, and are fetched again when it has been worked out.
import { useEffect } from 'react'
import { create } from 'zustand'
import { messageOf } from '../../shared/errors.ts'
import type { Spend } from '../../shared/usage.ts'
import { call } from '../bridge.ts'
import { useHistory, useOpen } from '../history/store.ts'
import { useLibrary } from '../library/store.ts'

/** The history's last rows are drawn first: the sum keeps the engine and its threads busy. */
const FIRST_WAIT_MS = 250
const LEAST_REST_MS = 1000
/** Times what the last answer took: a live child may have to be read again whole. */
const REST_FACTOR = 10
const LONGEST_REST_MS = 30_000

interface HistoryCost {
  spend: Spend | null
  error?: string
  version: number
}

const useCost = create<HistoryCost>(() => ({ spend: null, version: 0 }))

function follow(key: string): () => void {
  let isDue = true
  let isBusy = true
  let isOver = false
  let isFirst = true
  async function ask(): Promise<void> {
    if (isBusy || !isDue || isOver) return
    isBusy = true
    isDue = false
    const started = performance.now()
    const answer = await call('historyCost', key).then(
      (spend) => ({ spend, error: undefined }),
      (error: unknown) => ({ spend: null, error: messageOf(error) }),
    )
    const { spend, error, version } = useCost.getState()
    const isNew = JSON.stringify(answer) !== JSON.stringify({ spend, error })
    if (!isOver && isNew) useCost.setState({ ...answer, version: version + 1 })
    // The first answer includes reading that is not done again.
    const rest = isFirst ? 0 : Math.min(LONGEST_REST_MS, (performance.now() - started) * REST_FACTOR)
    isFirst = false
    setTimeout(goOn, Math.max(LEAST_REST_MS, rest))
  }
  function goOn(): void {
    isBusy = false
    void ask()
  }
  function askAgain(): void {
    isDue = true
    void ask()
  }
  const stops = [
    useHistory.subscribe(({ open }, before) => open?.info.revision !== before.open?.info.revision && askAgain()),
    useLibrary.subscribe(({ entries }, before) => entries !== before.entries && askAgain()),
  ]
  setTimeout(goOn, FIRST_WAIT_MS)
  return () => {
    isOver = true
    for (const stop of stops) stop()
    useCost.setState({ spend: null, error: undefined })
  }
}

/** For the one component that shows it. */
export function useHistoryCost(): HistoryCost {
  const { key, loaded } = useOpen(({ info }) => info)
  const isWhole = loaded === 1
  useEffect(() => (isWhole ? follow(key) : undefined), [key, isWhole])
  return useCost()
}

/** In place of the history's revision, for a call whose answer holds costs. */
export function useCostedRevision(): string {
  return `${useOpen(({ info }) => info.revision)} ${useCost(({ version }) => version)}`
}
