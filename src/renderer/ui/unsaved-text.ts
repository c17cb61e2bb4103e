// Keeps a dialog from being closed or replaced without a question while it holds text that is not saved.
import { useEffect } from 'react'
import { create } from 'zustand'

const NONE = { exists: false, isAsking: false }

export const useUnsavedText = create(() => NONE)

export function useReportUnsavedText(exists: boolean): void {
  useEffect(() => {
    if (!exists) return
    useUnsavedText.setState({ exists })
    return () => useUnsavedText.setState(NONE)
  }, [exists])
}

/** Runs `action`, unless the open dialog holds unsaved text. In that case the dialog asks whether to discard it. */
export function unlessUnsaved(action: () => void): void {
  if (useUnsavedText.getState().exists) useUnsavedText.setState({ isAsking: true })
  else action()
}
