import {
  Check,
  CircleDashed,
  CircleHelp,
  CirclePause,
  FileText,
  type LucideIcon,
  MessageCircleQuestion,
  Radio,
  X,
} from 'lucide-react'
import type { ReactNode } from 'react'
import type { LibraryEntry } from '../../shared/library.ts'
import type { Status } from '../../shared/model.ts'
import { LabelledIcon } from './LabelledIcon.tsx'

const ICONS: Record<Status, LucideIcon> = {
  complete: Check,
  failed: X,
  interrupted: CirclePause,
  running: Radio,
  empty: CircleDashed,
  unknown: CircleHelp,
}

const TOOLTIPS: Record<Status, string> = {
  complete: 'Complete: it ended with an answer',
  failed: 'Failed',
  interrupted: 'Interrupted: it stopped before an answer',
  running: 'Running',
  empty: 'Empty: nothing is recorded in it',
  unknown: 'Unknown: how it ended cannot be read',
}

export function StatusIcon({
  status,
  waitingFor,
  document,
}: Pick<LibraryEntry, 'status' | 'waitingFor' | 'document'>): ReactNode {
  if (document)
    return (
      <LabelledIcon icon={FileText} label="document" tooltip="The versions of a document" className="status muted" />
    )
  if (waitingFor)
    return (
      <LabelledIcon
        icon={MessageCircleQuestion}
        label="waiting"
        tooltip={`Waiting for you: ${waitingFor}`}
        className="status waiting"
      />
    )
  return <LabelledIcon icon={ICONS[status]} label={status} tooltip={TOOLTIPS[status]} className={`status ${status}`} />
}
