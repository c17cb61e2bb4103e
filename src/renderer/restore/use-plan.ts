import { useEffect, useState } from 'react'
import { messageOf } from '../../shared/errors.ts'
import type { PreparedPlan, ProjectFolder } from '../../shared/ipc.ts'
import type { ConflictChoice } from '../../shared/restore.ts'
import { call } from '../bridge.ts'
import type { RestoreRequest } from './store.ts'

/** Empty while the plan is being made. */
export interface Planning {
  planned?: PreparedPlan
  /** Why the user has to choose a folder. */
  needsFolder?: string
  /** The plan writes into the scratch folder of an example. */
  isScratch?: boolean
  error?: string
  /** The plan is still that of the earlier choices for its conflicts, and must not be applied. */
  isStale?: boolean
}

/** A new object each time the user asks for a plan, so that the same folder can be planned again. */
export interface Attempt {
  request: RestoreRequest
  folder: string | null
}

async function plan({ request, folder }: Attempt, choices: ConflictChoice[] | undefined): Promise<Planning> {
  if ('restore' in request)
    return { planned: await call('planFromJournal', request.restore, request.action === 'finish' ? 'finish' : 'undo') }
  if (request.action === 'putBack') return { planned: await call('planPutBack', request.of) }
  const { chosen, whyNeeded, isScratch }: ProjectFolder =
    folder === null ? await call('projectFolder', request.key) : { chosen: folder }
  if (whyNeeded !== undefined) return { needsFolder: whyNeeded }
  const inChosenFolder = chosen !== null
  if (request.action === 'revert')
    return { planned: await call('planRevert', request.key, { ...request.target, choices }, inChosenFolder), isScratch }
  return { planned: await call('planRestore', request.key, { ...request.target, inChosenFolder }), isScratch }
}

/**
 * Returns the plan for this attempt and never an earlier one, so that the preview always matches what would be applied.
 */
export function usePlan(attempt: Attempt, choices: ConflictChoice[] | undefined): Planning {
  const [made, setMade] = useState<Planning & { attempt: Attempt; choices: typeof choices }>()
  useEffect(() => {
    let isWanted = true
    void plan(attempt, choices)
      .catch((error: unknown) => ({ error: messageOf(error) }))
      .then((planning) => isWanted && setMade({ ...planning, attempt, choices }))
    return () => {
      isWanted = false
    }
  }, [attempt, choices])
  return made?.attempt === attempt ? { ...made, isStale: made.choices !== choices } : {}
}
