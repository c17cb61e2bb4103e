import './player.css'
import {
  ChevronLeft,
  ChevronRight,
  Maximize2,
  Pause,
  Play,
  SkipBack,
  SkipForward,
  StepBack,
  StepForward,
  X,
  ZoomIn,
  ZoomOut,
} from 'lucide-react'
import type { ReactNode } from 'react'
import type { CommandId } from '../../shared/commands.ts'
import { usePanes } from '../app/panes.ts'
import { CommandButton, CommandIcon } from '../commands/CommandButton.tsx'
import { useFiles } from '../files/store.ts'
import { setRange, useOpen } from '../history/store.ts'
import { Button, Select } from '../ui/controls.tsx'
import { SPEEDS, usePlayer } from './store.ts'

const JUMPS: [label: string, back: CommandId, forth: CommandId][] = [
  ['Prompt', 'previousPrompt', 'nextPrompt'],
  ['Edit', 'previousEdit', 'nextEdit'],
  ['Failure', 'previousFailure', 'nextFailure'],
]

const figure = (position: number): string => (position + 1).toLocaleString('en-US')

function Position(): ReactNode {
  const text = useOpen(({ cursor }) => cursor && `${figure(cursor.position)} / ${figure(cursor.length - 1)}`)
  return <span className="minor position">{text}</span>
}

export function Player(): ReactNode {
  const { isPlaying, speed } = usePlayer()
  const base = useFiles((files) => files.base)
  const hasTimeline = usePanes(({ timeline }) => timeline)
  const range = useOpen((open) => open.range)
  return (
    <div className="bar player">
      <CommandIcon command="first" icon={SkipBack} />
      <CommandIcon command="previous" icon={StepBack} />
      <CommandIcon
        command="togglePlay"
        icon={isPlaying ? Pause : Play}
        className="icon-button primary"
        aria-label={isPlaying ? 'Pause' : 'Play'}
      />
      <CommandIcon command="next" icon={StepForward} />
      <CommandIcon command="last" icon={SkipForward} />
      <Select
        label="Speed"
        value={speed}
        options={SPEEDS.map((option) => [option, `${option}×`])}
        onChange={(picked) => usePlayer.setState({ speed: picked })}
      />
      <Position />
      {base && (
        <CommandButton command="clearBase" className="range-chip" aria-label="Clear the compare mark">
          <span className="clip">Compare from {base.node.label}</span> <X />
        </CommandButton>
      )}
      {range ? (
        <Button className="range-chip" title="Clear the range (Esc)" onClick={() => setRange(null)}>
          Steps {figure(range.from)}–{figure(range.to)} <X />
        </Button>
      ) : (
        !base &&
        JUMPS.map(([label, back, forth]) => (
          <span key={label} className="jump minor">
            <CommandIcon command={back} icon={ChevronLeft} />
            {label}
            <CommandIcon command={forth} icon={ChevronRight} />
          </span>
        ))
      )}
      <span className="fill" />
      {hasTimeline && (
        <>
          <CommandIcon command="timelineOut" icon={ZoomOut} />
          <CommandIcon command="timelineIn" icon={ZoomIn} />
          <CommandIcon command="timelineFit" icon={Maximize2} />
        </>
      )}
    </div>
  )
}
