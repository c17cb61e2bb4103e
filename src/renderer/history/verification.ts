import { useMemo } from 'react'
import { create } from 'zustand'
import type { Problem } from '../../shared/model.ts'
import { call } from '../bridge.ts'
import { showInspector } from '../shell/layout.ts'
import { useOpen } from './store.ts'

interface Verification {
  key: string | null
  /** Null while the verification is running. */
  result: { problems: Problem[]; cancelled: boolean } | null
}

export const useVerification = create<Verification>(() => ({ key: null, result: null }))

/** Returns the problems that Verify found in the open history, or else those found while reading it. */
export function useProblems(): { problems: Problem[]; count: number } {
  const { key, problems, problemCount } = useOpen(({ info }) => info)
  const found = useVerification((verification) =>
    verification.key === key ? verification.result?.problems : undefined,
  )
  return found && found.length >= problemCount
    ? { problems: found, count: found.length }
    : { problems, count: problemCount }
}

/** Maps each damaged node's id to its problem's message. */
export function useDamagedNodes(): ReadonlyMap<string | undefined, string> {
  const { problems } = useProblems()
  return useMemo(() => new Map(problems.map(({ node, message }) => [node, message])), [problems])
}

let lastRunId = 0

export async function verify(key: string): Promise<void> {
  const runId = ++lastRunId
  showInspector('problems')
  await call('cancel', 'verify')
  useVerification.setState({ key, result: null })
  const isCurrent = (): boolean => runId === lastRunId
  try {
    const result = await call('verify', key)
    if (isCurrent()) useVerification.setState({ result })
  } catch (error) {
    if (isCurrent()) useVerification.setState({ key: null })
    throw error
  }
}
