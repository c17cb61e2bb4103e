import { type RefObject, useEffect } from 'react'
import { literalPattern } from '../../shared/searchable.ts'
import { useFind } from './find.ts'

const MOST_HIGHLIGHTED = 1000

const highlight = new Highlight()
CSS.highlights.set('match', highlight)

/** A match may run across elements, as it does over syntax colours. */
function rangesIn(root: Node, pattern: RegExp, query: string): Range[] {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT)
  const pieces: { node: Node; end: number }[] = []
  let text = ''
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    text += node.nodeValue
    pieces.push({ node, end: text.length })
  }
  let at = 0
  const place = (offset: number, isEnd: boolean): [Node, number] => {
    while ((pieces[at]?.end ?? Number.POSITIVE_INFINITY) < offset + Number(!isEnd)) at++
    return [pieces[at]?.node as Node, offset - (pieces[at - 1]?.end ?? 0)]
  }
  // If the query appears as a whole phrase, only that is highlighted. Matches of its single words would distract.
  const whole = literalPattern(query)
  return text
    .matchAll(text.search(whole) >= 0 ? whole : pattern)
    .take(MOST_HIGHLIGHTED)
    .map(({ index, 0: match }) => {
      const range = new Range()
      range.setStart(...place(index, false))
      range.setEnd(...place(index + match.length, true))
      return range
    })
    .toArray()
}

/**
 * Highlights the find matches in a scrolling pane. Whenever `revealFor` changes, the first match is scrolled into view.
 */
export function useMatchHighlights(pane: RefObject<HTMLElement | null>, revealFor?: string): void {
  const pattern = useFind((find) => find.pattern)
  const query = useFind((find) => find.query)
  useEffect(() => {
    const root = pane.current
    if (!root || !pattern) return
    let ranges: Range[] = []
    let isRevealed = revealFor === undefined
    const clear = (): void => {
      for (const range of ranges) highlight.delete(range)
    }
    const mark = (): void => {
      clear()
      ranges = rangesIn(root, pattern, query)
      for (const range of ranges) highlight.add(range)
      const match = ranges[0]?.getBoundingClientRect()
      const view = root.getBoundingClientRect()
      if (isRevealed || !match) return
      isRevealed = true
      if (match.top < view.top || match.bottom > view.bottom) root.scrollTop += match.top - view.top - view.height / 3
    }
    const observer = new MutationObserver(mark)
    observer.observe(root, { childList: true, characterData: true, subtree: true })
    mark()
    return () => {
      observer.disconnect()
      clear()
    }
  }, [pane, pattern, query, revealFor])
}
