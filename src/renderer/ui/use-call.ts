import { useEffect, useState } from 'react'
import { messageOf } from '../../shared/errors.ts'
import type { Calls } from '../../shared/ipc.ts'
import { call, type Result } from '../bridge.ts'
import { latestOnly } from './latest-only.ts'

interface Answered<Name extends keyof Calls> {
  value?: Result<Name>
  error?: string
  /** The arguments that this answers, which may no longer be the current ones. */
  args?: Parameters<Calls[Name]>
}

/**
 * The answer to a call, made again when its arguments or `version` change. The old answer stays until the new one is
 * ready, so nothing flashes blank. With null for `args`, nothing is asked. An answer is held back until
 * `prepare`, which must not change, has had it.
 */
export function useCall<Name extends keyof Calls>(
  name: Name,
  args: Parameters<Calls[Name]> | null,
  version: number | string = 0,
  prepare?: (value: Result<Name>) => Promise<void>,
): Answered<Name> & { isStale: boolean } {
  const question = args && JSON.stringify([args, version])
  const [answered, setAnswered] = useState<Answered<Name> & { question?: string }>({})
  const [run] = useState(latestOnly)
  useEffect(() => {
    if (question === null) return
    const [asked] = JSON.parse(question) as [Parameters<Calls[Name]>]
    run(() =>
      call(name, ...asked).then(
        async (value) => {
          if (prepare) await prepare(value)
          setAnswered({ question, args: asked, value })
        },
        (error: unknown) => setAnswered({ question, args: asked, error: messageOf(error) }),
      ),
    )
  }, [name, question, run, prepare])
  return { ...answered, isStale: answered.question !== question }
}
