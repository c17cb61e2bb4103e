import { create } from 'zustand'

/** For each open dialog, the element that it has for messages. The dialog in front is last. */
export const useOpenDialogs = create<readonly HTMLElement[]>(() => [])

export const frontDialog = (): HTMLElement | undefined => useOpenDialogs.getState().at(-1)

/** The names of what will be opened once no dialog is open. Each dialog lists them. */
export const useWaitingToOpen = create<{ names: string[] }>(() => ({ names: [] }))

/**
 * Resolves once no dialog is open. A dialog acts on the history behind it, so no other history may be opened until
 * then. `name` says what is waiting.
 */
export function whenNoDialog(name: string): Promise<void> {
  if (frontDialog()) useWaitingToOpen.setState(({ names }) => ({ names: [...new Set([...names, name])] }))
  return new Promise((resolve) => {
    // The check is deferred, because one dialog may be closing just as the next opens.
    const unsubscribe = useOpenDialogs.subscribe(() => setTimeout(check))
    function check(): void {
      if (frontDialog()) return
      unsubscribe()
      useWaitingToOpen.setState({ names: [] })
      resolve()
    }
    check()
  })
}
