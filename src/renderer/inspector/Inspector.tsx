import './inspector.css'
import type { ReactNode } from 'react'
import { useOpen } from '../history/store.ts'
import { useProblems } from '../history/verification.ts'
import { type InspectorTab, showInspector, useLayout } from '../shell/layout.ts'
import { type Tab, Tabs } from '../ui/Tabs.tsx'
import { Problems } from './Problems.tsx'
import { Stderr } from './Stderr.tsx'
import { Step } from './Step.tsx'
import { useDiagnosticCount } from './use-diagnostic-count.ts'

const PANES: Record<InspectorTab, () => ReactNode> = { step: Step, stderr: Stderr, problems: Problems }

export function Inspector(): ReactNode {
  const current = useLayout(({ inspector }) => inspector)
  const diagnosticCount = useDiagnosticCount()
  const { count: problemCount } = useProblems()
  const hasConversation = useOpen(({ info }) => info.hasConversation)
  const tabs: Tab<InspectorTab>[] = [{ name: 'step', label: 'Step' }]
  if (hasConversation) tabs.push({ name: 'stderr', label: 'Stderr', count: diagnosticCount, isAlarming: true })
  if (problemCount > 0 || current === 'problems')
    tabs.push({ name: 'problems', label: 'Problems', count: problemCount, isAlarming: true })
  const Pane = PANES[current]
  return (
    <Tabs label="Inspector" tabs={tabs} current={current} onChange={showInspector}>
      <Pane />
    </Tabs>
  )
}
