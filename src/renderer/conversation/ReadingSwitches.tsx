import { TableOfContents } from 'lucide-react'
import type { ReactNode } from 'react'
import { toggleSwitch, useSwitch } from '../app/preferences.ts'
import { CommandIcon } from '../commands/CommandButton.tsx'
import { Switch } from '../ui/controls.tsx'

export function ReadingSwitches(): ReactNode {
  const isBrief = useSwitch('brief')
  const hasOutline = useSwitch('outline')
  return (
    <div className="reading-switches fill" title="Only prompts and answers (A)">
      <Switch label="Only prompts and answers" isOn={isBrief} onChange={() => toggleSwitch('brief')} />
      <CommandIcon command="outline" icon={TableOfContents} aria-pressed={hasOutline} />
    </div>
  )
}
