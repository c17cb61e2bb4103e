// The facts about the open history that the header has no room for.
import { type ReactNode, useState } from 'react'
import { counted, describeTokens, formatTime } from '../../shared/format.ts'
import { CommandButton } from '../commands/CommandButton.tsx'
import { currentHistory, type OpenHistoryState } from '../history/store.ts'
import { sourceName } from '../library/store.ts'
import { closeDialog } from '../shell/layout.ts'
import { shortPath } from '../shell/preferences.ts'
import { Dialog } from '../ui/Dialog.tsx'
import { Fields } from '../ui/Fields.tsx'
import { Scroller } from '../ui/Scroller.tsx'

export function AboutDialog(): ReactNode {
  const [{ entry, info }] = useState(currentHistory() as OpenHistoryState)
  const failed = info.failedCalls > 0 ? `, ${info.failedCalls.toLocaleString('en-US')} failed` : ''
  const facts = {
    Source: sourceName(entry.source),
    Project: entry.project && shortPath(entry.project),
    Started: entry.startedAt !== null && formatTime(entry.startedAt),
    'Last step': entry.updatedAt !== null && formatTime(entry.updatedAt),
    Calls: info.toolCalls > 0 && `${counted(info.toolCalls, 'tool call')}${failed}`,
    Tokens: info.tokens && describeTokens(info.tokens),
    Id: entry.id,
    'Stored in': shortPath(entry.path),
    'Resume with': info.resume,
  }
  return (
    <Dialog
      title="About this history"
      footer={<CommandButton command="reveal" />}
      onClose={closeDialog}
      closesOnOutsideClick
    >
      <Scroller label="Facts" className="padded" data-focus>
        <Fields fields={Object.entries(facts).flatMap(([name, value]) => (value ? { name, value } : []))} />
      </Scroller>
    </Dialog>
  )
}
