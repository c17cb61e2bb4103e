// The timeline with its controls: one strip with Play, which expands to lanes and the full set of controls.
import './player.css'
import {
  ChevronDown,
  ChevronLeft,
  ChevronRight,
  ChevronUp,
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
import { CommandButton, CommandIcon } from '../commands/CommandButton.tsx'
import { useFiles } from '../files/store.ts'
import { SPEEDS, usePlayer } from '../history/playback.ts'
import { setRange, useOpen } from '../history/store.ts'
import { useSwitch } from '../shell/preferences.ts'
import { Button, Select } from '../ui/controls.tsx'
import { Timeline } from './Timeline.tsx'

const JUMPS: [label: string, back: CommandId, forth: CommandId][] = [
  ['Prompt', 'previousPrompt', 'nextPrompt'],
  ['Edit', 'previousEdit', 'nextEdit'],
  ['Failure', 'previousFailure', 'nextFailure'],
]

const figure = (position: number): string => (position + 1).toLocaleString('en-US')

function PlayButton(): ReactNode {
  const isPlaying = usePlayer((player) => player.isPlaying)
  return (
    <CommandIcon
      command="togglePlay"
      icon={isPlaying ? Pause : Play}
      className="icon-button primary"
      aria-label={isPlaying ? 'Pause' : 'Play'}
    />
  )
}

function Position(): ReactNode {
  const last = useOpen(({ cursor }) => figure((cursor?.length ?? 1) - 1))
  const current = useOpen(({ cursor }) => figure(cursor?.position ?? 0))
  // The width does not follow the current step, because the strip beside it would change size during a drag.
  return (
    <span className="minor position" style={{ width: `${2 * last.length + 2}ch` }}>
      {current} / {last}
    </span>
  )
}

/** The compare mark and the range, each with a button that clears it. */
function Selections(): ReactNode {
  const base = useFiles((files) => files.base)
  const range = useOpen((open) => open.range)
  return (
    <>
      {base && (
        <CommandButton command="clearBase" className="range-chip" aria-label="Clear the compare mark">
          <span className="clip">Compare from {base.node.label}</span> <X />
        </CommandButton>
      )}
      {range && (
        <Button className="range-chip" data-tooltip="Clear the range (Esc)" onClick={() => setRange(null)}>
          Steps {figure(range.from)}–{figure(range.to)} <X />
        </Button>
      )}
    </>
  )
}

function AllControls(): ReactNode {
  const speed = usePlayer((player) => player.speed)
  const hasBase = useFiles(({ base }) => base !== null)
  const hasConversation = useOpen(({ info }) => info.hasConversation)
  const hasSelection = useOpen(({ range }) => range !== null) || hasBase
  return (
    <div className="bar player">
      <PlayButton />
      <CommandIcon command="first" icon={SkipBack} />
      <CommandIcon command="previous" icon={StepBack} />
      <CommandIcon command="next" icon={StepForward} />
      <CommandIcon command="last" icon={SkipForward} />
      <Select
        label="Speed"
        value={speed}
        options={SPEEDS.map((option) => [option, `${option}×`])}
        onChange={(picked) => usePlayer.setState({ speed: picked })}
      />
      <Selections />
      {!hasSelection &&
        JUMPS.filter(([, back]) => hasConversation || back !== 'previousPrompt').map(([label, back, forth]) => (
          <span key={label} className="jump minor">
            <CommandIcon command={back} icon={ChevronLeft} />
            {label}
            <CommandIcon command={forth} icon={ChevronRight} />
          </span>
        ))}
      <span className="fill" />
      <CommandIcon command="timelineOut" icon={ZoomOut} />
      <CommandIcon command="timelineIn" icon={ZoomIn} />
      <CommandIcon command="timelineFit" icon={Maximize2} />
      <Position />
      <CommandIcon command="toggleTimeline" icon={ChevronUp} aria-expanded />
    </div>
  )
}

export function Player(): ReactNode {
  return useSwitch('lanes') ? (
    <>
      <AllControls />
      <Timeline hasLanes />
    </>
  ) : (
    <div className="bar player strip">
      <PlayButton />
      <Timeline hasLanes={false} />
      <Selections />
      <Position />
      <CommandIcon command="toggleTimeline" icon={ChevronDown} aria-expanded={false} />
    </div>
  )
}
