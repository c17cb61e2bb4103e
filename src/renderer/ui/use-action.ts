import { useState } from 'react'
import { messageOf } from '../../shared/errors.ts'

interface Action {
  isBusy: boolean
  /** The error of the last run, until the next one starts. */
  failure: string | undefined
  /** Does nothing while an earlier run is in progress, so that a second click or Enter cannot repeat it. */
  run(work: () => Promise<unknown>): Promise<void>
}

/** The state of what a dialog or a form does when the user confirms it. */
export function useAction(): Action {
  const [{ isBusy, failure }, setState] = useState<{ isBusy: boolean; failure?: string }>({ isBusy: false })

  async function run(work: () => Promise<unknown>): Promise<void> {
    if (isBusy) return
    setState({ isBusy: true })
    try {
      await work()
      setState({ isBusy: false })
    } catch (error) {
      setState({ isBusy: false, failure: messageOf(error) })
    }
  }
  return { isBusy, failure, run }
}
