import { useEffect, useState } from 'react'
import { messageOf } from '../../shared/errors.ts'
import type { PreparedPlan } from '../../shared/ipc.ts'
import { call } from '../bridge.ts'
import type { RestoreRequest } from './store.ts'

/** Empty while the plan is being made. */
export interface Planning {
  planned?: PreparedPlan
  /** Why the user has to choose a folder. */
  needsFolder?: string
  error?: string
}

/** A new object each time the user asks for a plan, so that the same folder can be planned again. */
export interface Attempt {
  request: RestoreRequest
  folder: string | null
}

async function plan({ request, folder }: Attempt): Promise<Planning> {
  if ('restore' in request) return { planned: await call('planFromJournal', request.restore, request.action) }
  if (request.action === 'putBack') return { planned: await call('planPutBack', request.of) }
  const needsFolder = folder === null ? await call('whyFolderIsNeeded', request.key) : null
  if (needsFolder !== null) return { needsFolder }
  if (request.action === 'revert')
    return { planned: await call('planRevert', request.key, request.target, folder !== null) }
  return { planned: await call('planRestore', request.key, { ...request.target, inChosenFolder: folder !== null }) }
}

/**
 * Returns the plan for this attempt and never an earlier one, so that the preview always matches what would be applied.
 */
export function usePlan(attempt: Attempt): Planning {
  const [made, setMade] = useState<Planning & { attempt: Attempt }>()
  useEffect(() => {
    let isWanted = true
    void plan(attempt)
      .catch((error: unknown) => ({ error: messageOf(error) }))
      .then((planning) => isWanted && setMade({ ...planning, attempt }))
    return () => {
      isWanted = false
    }
  }, [attempt])
  return made?.attempt === attempt ? made : {}
}
