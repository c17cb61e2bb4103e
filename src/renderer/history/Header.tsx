import { ArrowLeft, Ellipsis, FolderOpen, Info, Search, Share, ShieldCheck, SquareTerminal, Star } from 'lucide-react'
import { type ReactNode, useEffect } from 'react'
import { type ChangeCounts, describeCounts } from '../../shared/changes.ts'
import { compactNumber, counted, describeTokens, formatTime, NO_PROJECT, tokenTotal } from '../../shared/format.ts'
import { show } from '../app/layout.ts'
import { LineCounts } from '../changes/LineCounts.tsx'
import { showChanges } from '../changes/store.ts'
import { offerCommands } from '../commands/actions.ts'
import { CommandButton, CommandIcon } from '../commands/CommandButton.tsx'
import { Location } from '../content/Location.tsx'
import { useProblems } from '../inspector/verification.ts'
import { sourceName } from '../library/store.ts'
import { Button, IconButton } from '../ui/controls.tsx'
import { StatusIcon } from '../ui/StatusIcon.tsx'
import { HistoryCost } from '../usage/CostLabel.tsx'
import { useOpenEntry } from './entry.ts'
import { parentOfOpen, useOpen } from './store.ts'

const MORE = ['rename', 'note', 'bookmark', 'copyLink', 'keep', 'putBack', 'forget'] as const

export function Header({ counts }: { counts: ChangeCounts | undefined }): ReactNode {
  const {
    title,
    status,
    source,
    project,
    startedAt,
    starred = false,
    kept,
    toolTitle,
    waitingFor,
    damaged,
  } = useOpenEntry()
  const { toolCalls, failedCalls, tokens, loaded, resume, notices } = useOpen(({ info }) => info)
  const { count: problemCount } = useProblems()
  const parent = parentOfOpen()
  useEffect(() => {
    document.title = `${title} — Backtrail`
    return () => {
      document.title = 'Backtrail'
    }
  }, [title])
  return (
    <header className="history-header">
      <div className="title-line">
        {parent && (
          <CommandButton command="back" className="parent" aria-label={`Back to ${parent.title}`}>
            <ArrowLeft />
            <span className="clip">{parent.title}</span>
          </CommandButton>
        )}
        <h1 className="clip" title={toolTitle ? `${title}\n${sourceName(source)} calls it: ${toolTitle}` : title}>
          {title}
        </h1>
        <span className={`state ${waitingFor ? 'waiting' : status}`}>
          <span aria-hidden className="state-icon">
            <StatusIcon status={status} waitingFor={waitingFor} />
          </span>
          {waitingFor ? 'waiting' : status}
        </span>
        {kept && <span className="badge name">kept</span>}
        {(problemCount > 0 || damaged) && (
          <Button className="badge warning" onClick={() => show({ inspector: 'problems' })}>
            damaged
          </Button>
        )}
        <span className="fill" />
        {loaded < 1 && <progress aria-label="Reading the history" value={loaded} />}
        <CommandIcon
          command="star"
          icon={Star}
          className={`icon-button ${starred ? 'starred' : ''}`}
          aria-pressed={starred}
        />
        <CommandIcon command="find" icon={Search} />
        {resume && <CommandIcon command="copyResume" icon={SquareTerminal} />}
        <CommandIcon command="verify" icon={ShieldCheck} />
        <CommandIcon command="reveal" icon={FolderOpen} />
        <CommandIcon command="export" icon={Share} />
        <IconButton icon={Ellipsis} label="More" onClick={() => offerCommands(MORE)} />
      </div>
      <div className="facts">
        {project === null ? <span>{NO_PROJECT}</span> : <Location file={project} />}
        <span>{sourceName(source)}</span>
        {startedAt !== null && <span className="optional">{formatTime(startedAt).slice(0, -3)}</span>}
        {counts && (counts.files > 0 || counts.hasBlindSpots) && (
          <span>
            <Button
              className="link"
              aria-label={`Changed ${describeCounts(counts)}`}
              onClick={() => showChanges('history')}
            >
              <LineCounts counts={counts} />
            </Button>
          </span>
        )}
        {toolCalls > 0 && (
          <span>
            {counted(toolCalls, 'tool call')}
            {failedCalls > 0 && `, ${failedCalls.toLocaleString('en-US')} failed`}
          </span>
        )}
        {tokens && (
          <span className="optional" title={describeTokens(tokens)}>
            {compactNumber(tokenTotal(tokens))} tokens
          </span>
        )}
        <HistoryCost />
        {notices.length > 0 && status !== 'running' && (
          <span className="notices">
            <Button className="link" title={notices.join('\n')} onClick={() => show({ inspector: 'problems' })}>
              <Info /> <span>{notices.join(' ')}</span>
            </Button>
          </span>
        )}
      </div>
    </header>
  )
}
