import { create } from 'zustand'

export const useOpenDialogs = create(() => 0)

/**
 * Resolves once no dialog is open. A dialog acts on the history behind it, so no other history may be opened until
 * then.
 */
export function whenNoDialog(): Promise<void> {
  return new Promise((resolve) => {
    // The check is deferred, because one dialog may be closing just as the next opens.
    const unsubscribe = useOpenDialogs.subscribe(() => setTimeout(check))
    function check(): void {
      if (useOpenDialogs.getState() > 0) return
      unsubscribe()
      resolve()
    }
    check()
  })
}
