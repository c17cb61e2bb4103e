// One line for the most important notice about the open history. The others are behind a count.
import { ChevronDown } from 'lucide-react'
import type { ReactNode } from 'react'
import type { HistoryNotice } from '../history/notice.ts'
import { Button } from '../ui/controls.tsx'
import { Notice } from '../ui/notices.tsx'
import { Popover } from '../ui/Popover.tsx'
import { useNotices } from './use-notices.tsx'

function Text({ lead, text }: HistoryNotice): ReactNode {
  return (
    <>
      {lead && <strong>{lead}</strong>}
      {lead && text && ' '}
      {text}
    </>
  )
}

function AllNotices({ notices }: { notices: HistoryNotice[] }): ReactNode {
  return (
    <Popover
      label="Notices"
      className="all-notices"
      closesOnClick
      button={(button) => (
        <Button className="more" {...button}>
          {notices.length > 1 ? `${notices.length - 1} more` : 'Details'} <ChevronDown />
        </Button>
      )}
    >
      {notices.map((notice) => (
        <section key={notice.name + notice.text} aria-label={notice.name}>
          <Notice severity={notice.severity} actions={notice.actions}>
            <Text {...notice} />
            {notice.details}
          </Notice>
        </section>
      ))}
    </Popover>
  )
}

export function NoticeLine(): ReactNode {
  const notices = useNotices()
  const [first] = notices
  const actions = first && (
    <>
      {first.actions}
      {(notices.length > 1 || first.details) && <AllNotices notices={notices} />}
    </>
  )
  return (
    <div className="notice-line" aria-live="polite">
      {first && (
        <section aria-label={first.name}>
          <Notice severity={first.severity} actions={actions}>
            <div className="clip" data-tooltip={[first.lead, first.text].filter(Boolean).join(' ')}>
              <Text {...first} />
            </div>
          </Notice>
        </section>
      )}
    </div>
  )
}
