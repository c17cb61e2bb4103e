import './commands.css'
import { type KeyboardEvent, type ReactNode, useState } from 'react'
import { flushSync } from 'react-dom'
import { COMMAND_IDS, COMMANDS, type CommandId } from '../../shared/commands.ts'
import { closeDialog } from '../shell/layout.ts'
import { Dialog } from '../ui/Dialog.tsx'
import { Empty } from '../ui/notices.tsx'
import { clampIndex, type RowView, VirtualList } from '../ui/VirtualList.tsx'
import { Keys } from './CommandButton.tsx'
import { isAvailable, runCommand } from './run.ts'

function matching(query: string): CommandId[] {
  const words = query.toLowerCase().split(/\s+/)
  const labelOf = (id: CommandId): string => COMMANDS[id].label.toLowerCase()
  const startsRight = (id: CommandId): number => Number(labelOf(id).startsWith(query.trim().toLowerCase()))
  return COMMAND_IDS.filter(
    (id) => id !== 'palette' && isAvailable(id) && words.every((word) => labelOf(id).includes(word)),
  ).sort((a, b) => startsRight(b) - startsRight(a))
}

function viewOf(command: CommandId): RowView {
  const content = (
    <>
      <span className="minor menu-name">{COMMANDS[command].menu}</span>
      <span className="fill clip">{COMMANDS[command].label}</span>
      <Keys command={command} />
    </>
  )
  return { content }
}

function run(command: CommandId | undefined): void {
  if (!command) return
  // Closing the dialog restores focus, which must happen before the command moves focus.
  flushSync(closeDialog)
  runCommand(command)
}

export function Palette(): ReactNode {
  const [{ query, active }, setState] = useState({ query: '', active: 0 })
  const commands = matching(query)
  const move = (by: number): void => setState({ query, active: clampIndex(active + by, commands.length) })
  function onKeyDown(event: KeyboardEvent): void {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key]
    if (by) move(by)
    else if (event.key === 'Enter') run(commands[active])
    else return
    event.preventDefault()
  }
  return (
    <Dialog title="Commands" onClose={closeDialog} closesOnOutsideClick>
      <div className="bar">
        <input
          data-focus
          className="fill"
          role="combobox"
          aria-label="Command"
          aria-expanded={commands.length > 0}
          aria-controls="palette"
          aria-activedescendant={commands.length > 0 ? `palette-${active}` : undefined}
          placeholder="Type a command"
          value={query}
          onChange={({ target }) => setState({ query: target.value, active: 0 })}
          onKeyDown={onKeyDown}
        />
      </div>
      <div className="palette">
        {commands.length > 0 ? (
          <VirtualList
            id="palette"
            label="Commands"
            count={commands.length}
            active={active}
            row={(index) => viewOf(commands[index] as CommandId)}
            onMove={move}
            onPick={(index) => run(commands[index])}
            onEnter={() => run(commands[active])}
          />
        ) : (
          <Empty title="No command matches" />
        )}
      </div>
    </Dialog>
  )
}
