import type { LucideIcon } from 'lucide-react'
import type { ComponentProps, MouseEvent, ReactNode } from 'react'
import { COMMANDS, type CommandId } from '../../shared/commands.ts'
import { Button, IconButton } from '../ui/controls.tsx'
import { shownKeys } from './accelerators.ts'
import { runCommand } from './run.ts'

type Props = Omit<ComponentProps<'button'>, 'command'> & { command: CommandId }

function behaviourOf(command: CommandId): ComponentProps<'button'> & { 'data-tooltip': string } {
  const { label, keys } = COMMANDS[command]
  return {
    'data-tooltip': keys ? `${label} (${shownKeys(keys)})` : label,
    onClick: () => runCommand(command),
    // A click leaves focus where it was, so that Space still plays.
    onMouseDown: (event: MouseEvent) => event.preventDefault(),
  }
}

export function Keys({ command }: { command: CommandId }): ReactNode {
  const { keys } = COMMANDS[command]
  return keys && <kbd>{shownKeys(keys)}</kbd>
}

export function CommandButton({ command, showsKeys, children, ...rest }: Props & { showsKeys?: boolean }): ReactNode {
  return (
    <Button {...behaviourOf(command)} {...rest}>
      {children ?? COMMANDS[command].label}
      {showsKeys && <Keys command={command} />}
    </Button>
  )
}

export function CommandIcon({ command, ...rest }: Props & { icon: LucideIcon }): ReactNode {
  return <IconButton label={COMMANDS[command].label} {...behaviourOf(command)} {...rest} />
}
