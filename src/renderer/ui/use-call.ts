import { useEffect, useRef, useState } from 'react'
import { messageOf } from '../../shared/errors.ts'
import type { Calls } from '../../shared/ipc.ts'
import { call, type Result } from '../bridge.ts'
import { latestOnly } from './latest-only.ts'

interface Answered<Name extends keyof Calls> {
  value?: Result<Name>
  error?: string
  /** The arguments that this answers, which may no longer be the current ones. */
  args?: Parameters<Calls[Name]>
  question?: string
}

async function answerTo<Name extends keyof Calls>(
  name: Name,
  question: string,
  prepare: ((value: Result<Name>) => Promise<void>) | undefined,
): Promise<Answered<Name>> {
  const [args] = JSON.parse(question) as [Parameters<Calls[Name]>]
  try {
    const value = await call(name, ...args)
    await prepare?.(value)
    return { question, args, value }
  } catch (error) {
    return { question, args, error: messageOf(error) }
  }
}

/**
 * The answer to a call, made again when its arguments or `version` change. The old answer stays until the new one is
 * ready, so nothing flashes blank. With null for `args`, nothing is asked. An answer is held back until
 * `prepare`, which must not change, has had it. `askAhead` fetches the answer for arguments that are about to come.
 */
export function useCall<Name extends keyof Calls>(
  name: Name,
  args: Parameters<Calls[Name]> | null,
  version: number | string = 0,
  prepare?: (value: Result<Name>) => Promise<void>,
): Answered<Name> & { isStale: boolean; askAhead(args: Parameters<Calls[Name]>): Promise<void> } {
  const question = args && JSON.stringify([args, version])
  const [answered, setAnswered] = useState<Answered<Name>>({})
  const [run] = useState(latestOnly)
  const ahead = useRef<Answered<Name>>(undefined)
  const jumps = useRef(0)
  const current = ahead.current?.question === question ? ahead.current : answered
  useEffect(() => {
    if (question === null) return
    const early = ahead.current
    ahead.current = undefined
    if (early?.question === question) {
      jumps.current++
      return setAnswered(early)
    }
    const jumpsBefore = jumps.current
    run(async () => {
      const answer = await answerTo(name, question, prepare)
      // An answer that was asked for ahead may have overtaken it.
      if (jumps.current === jumpsBefore) setAnswered(answer)
    })
  }, [name, question, run, prepare])

  async function askAhead(coming: Parameters<Calls[Name]>): Promise<void> {
    const next = JSON.stringify([coming, version])
    if (next !== question) ahead.current = await answerTo(name, next, prepare)
  }
  return { ...current, isStale: current.question !== question, askAhead }
}
