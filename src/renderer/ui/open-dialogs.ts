import { create } from 'zustand'

export const useOpenDialogs = create(() => 0)

/** A dialog is about the history behind it, which must not change meanwhile. */
export function whenNoDialog(): Promise<void> {
  return new Promise((resolve) => {
    // Not at once: one dialog may be giving way to the next.
    const unsubscribe = useOpenDialogs.subscribe(() => setTimeout(look))
    function look(): void {
      if (useOpenDialogs.getState() > 0) return
      unsubscribe()
      resolve()
    }
    look()
  })
}
