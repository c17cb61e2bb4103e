import { PanelLeft, PanelRight, PanelTop } from 'lucide-react'
import type { ReactNode } from 'react'
import { TASKS } from '../../shared/library.ts'
import { CommandButton, CommandIcon } from '../commands/CommandButton.tsx'
import { useHistory } from '../history/store.ts'
import { Button } from '../ui/controls.tsx'
import { useMessages } from './messages.ts'
import { usePanes } from './panes.ts'
import { TaskProgress } from './TaskProgress.tsx'

export function StatusBar(): ReactNode {
  const status = useMessages((messages) => messages.status)
  const action = useMessages((messages) => messages.action)
  const isOpening = useHistory(({ opening }) => opening !== null)
  const hasSteps = useHistory(({ open }) => Boolean(open?.cursor))
  const panes = usePanes()
  return (
    <footer className="status-bar">
      <span className="pane-toggles">
        <CommandIcon command="toggleSidebar" icon={PanelLeft} aria-expanded={panes.sidebar} />
        {hasSteps && <CommandIcon command="toggleTimeline" icon={PanelTop} aria-expanded={panes.timeline} />}
        {hasSteps && <CommandIcon command="toggleInspector" icon={PanelRight} aria-expanded={panes.inspector} />}
      </span>
      <span className="clip" role="status">
        {status}
      </span>
      {action && (
        <Button className="link offer" onClick={action.run}>
          {action.label}
        </Button>
      )}
      <span className="fill" />
      {isOpening && <span className="late">Opening…</span>}
      {TASKS.map((task) => (
        <TaskProgress key={task} task={task} />
      ))}
      <CommandButton command="recorder">Recorder</CommandButton>
      <CommandButton command="shortcuts" showsKeys>
        Shortcuts
      </CommandButton>
      <CommandButton command="palette" showsKeys>
        Commands
      </CommandButton>
    </footer>
  )
}
