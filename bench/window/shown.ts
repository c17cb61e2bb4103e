// What the benchmark waits to see. Each function runs in the page.

export const GRAPH = '[role=listbox][aria-label=Graph]'
export const HOME_RUN = '.home .run'
export const LIBRARY_ROW = '[role=tree][aria-label=Histories] [role=treeitem]'

export function hasElement(selector: string): boolean {
  return document.querySelector(selector) !== null
}

export function hasText([selector, text]: [selector: string, text: string]): boolean {
  return document.querySelector(selector)?.textContent.includes(text) ?? false
}

/** The whole history is read, and the cursor's row, which has this label, is on the screen. */
export function isCursorAt(label: string): boolean {
  const row = document.querySelector<HTMLElement>('[aria-label=Graph] [aria-selected=true]')
  if (!row?.dataset.tooltip?.includes(label) || document.querySelector('[aria-label="Reading the history"]'))
    return false
  const { x, y, width, height } = row.getBoundingClientRect()
  return row.contains(document.elementFromPoint(x + width / 2, y + height / 2))
}

/** The playhead has left `position`, and the graph shows the node that it is on. */
export function hasGraphFollowed(position: string | null): boolean {
  const slider = document.querySelector('[aria-label=Timeline]')
  const row = document.querySelector<HTMLElement>('[aria-label=Graph] [aria-selected=true]')
  return slider?.ariaValueNow !== position && row?.dataset.tooltip === slider?.ariaValueText
}

/** The playhead has left `position`, and the current turn is no longer the one with this text. */
export function hasConversationFollowed([position, text]: [string | null, string | undefined]): boolean {
  if (document.querySelector('[aria-label=Timeline]')?.ariaValueNow === position) return false
  const turn = document.querySelector('[aria-label=Conversation] [aria-current=true]')
  return turn !== null && turn.textContent !== text
}

/** The graph has left `scrollTop`, and has filled rows at its top and its bottom. */
export function hasGraphScrolled(scrollTop: number): boolean {
  const list = document.querySelector('[aria-label=Graph]') as HTMLElement
  const { x, top, bottom, width } = list.getBoundingClientRect()
  const isFilled = (y: number): boolean =>
    Boolean(document.elementFromPoint(x + width / 2, y)?.closest('[role=option][data-tooltip]'))
  return list.scrollTop !== scrollTop && isFilled(top + 8) && isFilled(bottom - 8)
}
