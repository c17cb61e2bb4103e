import { create } from 'zustand'
import type { Problem } from '../../shared/model.ts'
import { show } from '../app/layout.ts'
import { call } from '../bridge.ts'

interface Verification {
  key: string | null
  /** Null while it runs. */
  result: { problems: Problem[]; cancelled: boolean } | null
}

export const useVerification = create<Verification>(() => ({ key: null, result: null }))

export async function verify(key: string): Promise<void> {
  show({ inspector: 'problems' })
  await call('cancel', 'verify')
  useVerification.setState({ key, result: null })
  const isCurrent = (): boolean => useVerification.getState().key === key
  try {
    const result = await call('verify', key)
    if (isCurrent()) useVerification.setState({ result })
  } catch (error) {
    if (isCurrent()) useVerification.setState({ key: null })
    throw error
  }
}
