// State that belongs to how one history is being looked at, such as the file that Files shows. It is saved with the
// user's position, and comes back with it.
import { create, type StoreApi } from 'zustand'

/** Saves a part of the state, and returns the function that restores it. */
type Save = () => () => void

const parts: Save[] = []

/** Counts the changes of the stores that hold view state. */
export const useViewStateChanges = create(() => 0)

export function keepWithPosition<State>(store: StoreApi<State>, keys: readonly (keyof State)[]): void {
  parts.push(() => {
    const saved = Object.fromEntries(keys.map((key) => [key, store.getState()[key]])) as Partial<State>
    return () => store.setState(saved)
  })
  store.subscribe(() => useViewStateChanges.setState((count) => count + 1))
}

export const saveViewState: Save = () => {
  const restores = parts.map((save) => save())
  return () => {
    for (const restore of restores) restore()
  }
}
