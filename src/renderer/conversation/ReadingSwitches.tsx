import { TableOfContents } from 'lucide-react'
import type { ReactNode } from 'react'
import { CommandIcon } from '../commands/CommandButton.tsx'
import { toggleSwitch, useSwitch } from '../shell/preferences.ts'
import { Switch } from '../ui/controls.tsx'

export function ReadingSwitches(): ReactNode {
  const isBrief = useSwitch('brief')
  const hasOutline = useSwitch('outline')
  return (
    <div className="reading-switches fill" data-tooltip="Only prompts and answers (A)">
      <Switch label="Only prompts and answers" isOn={isBrief} onChange={() => toggleSwitch('brief')} />
      <CommandIcon command="outline" icon={TableOfContents} aria-pressed={hasOutline} />
    </div>
  )
}
