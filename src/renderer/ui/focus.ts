/** Focuses an element after React has applied the change that brings it, and before the next key arrives. */
export function focusSoon(id: string): void {
  queueMicrotask(() => {
    const element = document.getElementById(id)
    element?.focus()
    if (element instanceof HTMLInputElement) element.select()
  })
}
