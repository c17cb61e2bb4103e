import type { ReactNode } from 'react'
import { TASKS } from '../../shared/library.ts'
import { CommandButton } from '../commands/CommandButton.tsx'
import { useHistory } from '../history/store.ts'
import { useMessages } from './messages.ts'
import { TaskProgress } from './TaskProgress.tsx'

export function StatusBar(): ReactNode {
  const remark = useMessages((messages) => messages.remark)
  const isOpening = useHistory(({ opening }) => opening !== null)
  return (
    <footer className="status-bar">
      <span className="fill clip" role="status">
        {remark}
      </span>
      {isOpening && <span className="late">Opening…</span>}
      {TASKS.map((task) => (
        <TaskProgress key={task} task={task} />
      ))}
      <CommandButton command="shortcuts" showsKeys>
        Shortcuts
      </CommandButton>
      <CommandButton command="palette" showsKeys>
        Commands
      </CommandButton>
    </footer>
  )
}
