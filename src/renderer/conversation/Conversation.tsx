import './conversation.css'
import type { ReactNode } from 'react'
import { useFind } from '../history/find.ts'
import { useOpen } from '../history/store.ts'
import { useSwitch } from '../shell/preferences.ts'
import { Empty, Pending } from '../ui/notices.tsx'
import { useCall } from '../ui/use-call.ts'
import { PromptOutline } from './PromptOutline.tsx'
import { Turns } from './Turns.tsx'

export function Conversation(): ReactNode {
  const { key, revision } = useOpen(({ info }) => info)
  const leaf = useOpen(({ cursor }) => cursor?.leaf ?? '')
  // Every step is shown while find is active, because a match can be in any of them.
  const isFinding = useFind(({ pattern }) => pattern !== null)
  const isBrief = useSwitch('brief') && !isFinding
  const hasOutline = useSwitch('outline')
  const { value: outline, error } = useCall('outline', isBrief || hasOutline ? [key, leaf] : null, revision)
  return (
    <div className="reading">
      {hasOutline && outline && <PromptOutline prompts={outline.prompts} />}
      {!isBrief ? (
        <Turns key="all" briefPositions={undefined} />
      ) : outline?.briefPositions.length ? (
        <Turns key="brief" briefPositions={outline.briefPositions} />
      ) : outline ? (
        <Empty title="No prompts or answers">Turn the switch off to see the other steps.</Empty>
      ) : (
        <Pending error={error} />
      )}
    </div>
  )
}
