import { useEffect, useRef, useState } from 'react'
import { messageOf } from '../../shared/errors.ts'
import type { Calls } from '../../shared/ipc.ts'
import { call, type Result } from '../bridge.ts'
import { latestOnly } from './latest-only.ts'

interface CallState<Name extends keyof Calls> {
  value?: Result<Name>
  error?: string
  /** The arguments that produced this result, which may no longer be the current ones. */
  args?: Parameters<Calls[Name]>
  requestKey?: string
}

async function fetchResult<Name extends keyof Calls>(
  name: Name,
  requestKey: string,
  prepare: ((value: Result<Name>) => Promise<void>) | undefined,
): Promise<CallState<Name>> {
  const [args] = JSON.parse(requestKey) as [Parameters<Calls[Name]>]
  try {
    const value = await call(name, ...args)
    await prepare?.(value)
    return { requestKey, args, value }
  } catch (error) {
    return { requestKey, args, error: messageOf(error) }
  }
}

/**
 * Makes an IPC call and returns its result. The call is repeated when its arguments or `version` change, and the old
 * result stays until the new one is ready, so nothing flashes blank. If `args` is null, no call is made. A result is
 * returned only after `prepare`, which must be a stable function, has finished with it. `prefetch` loads the result for
 * arguments that are about to be used.
 */
export function useCall<Name extends keyof Calls>(
  name: Name,
  args: Parameters<Calls[Name]> | null,
  version: number | string = 0,
  prepare?: (value: Result<Name>) => Promise<void>,
): CallState<Name> & { isStale: boolean; prefetch(args: Parameters<Calls[Name]>): Promise<void> } {
  const requestKey = args && JSON.stringify([args, version])
  const [state, setState] = useState<CallState<Name>>({})
  const [run] = useState(latestOnly)
  const prefetched = useRef<CallState<Name>>(undefined)
  const prefetchesUsed = useRef(0)
  const current = prefetched.current?.requestKey === requestKey ? prefetched.current : state
  useEffect(() => {
    if (requestKey === null) return
    const early = prefetched.current
    prefetched.current = undefined
    if (early?.requestKey === requestKey) {
      prefetchesUsed.current++
      return setState(early)
    }
    const usedBefore = prefetchesUsed.current
    run(async () => {
      const answer = await fetchResult(name, requestKey, prepare)
      // A prefetched result for newer arguments may have been shown meanwhile, and must not be overwritten.
      if (prefetchesUsed.current === usedBefore) setState(answer)
    })
  }, [name, requestKey, run, prepare])

  async function prefetch(coming: Parameters<Calls[Name]>): Promise<void> {
    const next = JSON.stringify([coming, version])
    if (next !== requestKey) prefetched.current = await fetchResult(name, next, prepare)
  }
  return { ...current, isStale: current.requestKey !== requestKey, prefetch }
}
