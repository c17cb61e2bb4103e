import './home.css'
import type { ReactNode } from 'react'
import { useSections } from './use-sections.ts'

/** The count describes its button, and is no part of the button's name. */
export const INBOX_COUNT_ID = 'inbox-count'

/** How many runs need the user or are unread. It stands out if any need the user. */
export function InboxCount(): ReactNode {
  const { needsUser, unread } = useSections()
  const count = needsUser.length + unread.length
  if (count === 0) return null
  return (
    <span id={INBOX_COUNT_ID} aria-hidden className={`count inbox-count ${needsUser.length > 0 ? 'needs-user' : ''}`}>
      {count.toLocaleString('en-US')}
    </span>
  )
}
