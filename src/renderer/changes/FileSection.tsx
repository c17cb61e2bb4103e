// Shows one changed file: its diff, or else the tool calls that changed it, with a revert button beside each part.
import { Info } from 'lucide-react'
import { type ReactNode, useMemo, useRef, useState } from 'react'
import type { ChangedFile, FileChanges, Reverted, Scope, StatedChange } from '../../shared/changes.ts'
import { countLines, type DiffLine, hunksIn } from '../../shared/diff.ts'
import { Diff } from '../content/Diff.tsx'
import { DiffView } from '../content/DiffView.tsx'
import { Location } from '../content/Location.tsx'
import { LogButton } from '../content/LogButton.tsx'
import { useOpen } from '../history/store.ts'
import { preview } from '../restore/store.ts'
import { Button } from '../ui/controls.tsx'
import { keyed } from '../ui/keyed.ts'
import { Notice, Pending } from '../ui/notices.tsx'
import { useCall } from '../ui/use-call.ts'
import { useWasNear } from '../ui/use-was-near.ts'
import { AuthorMark } from './AuthorMark.tsx'
import { AddedRemoved } from './LineCounts.tsx'
import { RevertedMark } from './RevertedMark.tsx'

const LINE_HEIGHT = 20
const LEAST_LINES = 6

interface DiffOptions {
  layout: 'unified' | 'split'
  /** How many lines of each part show at first. */
  maxLines?: number
}

interface Part extends StatedChange {
  layout?: 'fragment'
}

function partsOf({ diff, calls }: FileChanges): Part[] {
  const isNumbered = (lines: DiffLine[] | null): boolean => Boolean(lines?.[0]?.before ?? lines?.[0]?.after)
  if (calls) return calls.map((call) => (isNumbered(call.lines) ? call : { ...call, layout: 'fragment' }))
  return hunksIn(diff.type === 'text' ? diff.lines : [])
    .filter((hunk) => Object.values(countLines(hunk)).some(Boolean))
    .map(([first, ...rest]) =>
      first?.type === 'gap' ? { label: first.text, lines: rest } : { label: '', lines: [first as DiffLine, ...rest] },
    )
}

function PartView({
  part: { label, lines, layout },
  path,
  options,
  action,
}: {
  part: Part
  path: string
  options: DiffOptions
  action: ReactNode
}): ReactNode {
  const element = useRef<HTMLDivElement>(null)
  const isShown = useWasNear(element)
  return (
    <div ref={element} className="hunk">
      {(label || action) && (
        <div className="hunk-bar">
          <span className="fill clip">{lines ? label : `${label} does not say what it changed.`}</span>
          {lines && action}
        </div>
      )}
      {lines &&
        (isShown ? (
          <Diff lines={lines} path={path} layout={layout ?? options.layout} maxLines={options.maxLines} />
        ) : (
          <div style={{ height: Math.min(lines.length, options.maxLines ?? lines.length) * LINE_HEIGHT }} />
        ))}
    </div>
  )
}

interface Props extends DiffOptions {
  scope: Scope
  file: ChangedFile
  /** The file's changes, if they were sent with the list. Otherwise they are fetched when needed. */
  changes?: FileChanges
  reverted?: Reverted
  /** The history that made the change, if no history is open. */
  history?: { key: string; revision: number }
  /** Leaves out the buttons, where the surrounding view has its own. */
  isReadOnly?: boolean
}

export function FileSection({
  scope,
  file,
  changes: given,
  reverted,
  history,
  isReadOnly,
  ...options
}: Props): ReactNode {
  const { path, from, change, missing, notes, doubt, added, removed } = file
  const { key, revision } = useOpen(({ info }) => info) ?? history
  const element = useRef<HTMLElement>(null)
  const isNear = useWasNear(element)
  const [isForced, setForced] = useState(false)
  const [wasUnfolded, setUnfolded] = useState(false)
  // An ignored file often holds secrets, and the screen may be shared.
  const isFolded = file.isIgnored && !wasUnfolded
  const fetched = useCall(
    'fileChanges',
    isForced || (isNear && !given && !isFolded) ? [key, scope, path, isForced] : null,
    revision,
  )
  const changes = isForced ? (fetched.value ?? given) : (given ?? fetched.value)
  const parts = useMemo(() => changes && partsOf(changes), [changes])
  const revert = (part?: number): void => preview({ action: 'revert', key, target: { scope, files: [path], part } })
  const hasParts = !isReadOnly && ((parts?.length ?? 0) > 1 || from !== undefined)
  const diff = changes?.diff

  return (
    <article ref={element} className="changed-file" aria-label={path} data-path={path}>
      <header className="bar">
        {from !== undefined && (
          <>
            <Location file={from} />
            <span className="muted">→</span>
          </>
        )}
        <Location file={path} />
        <span className={`change ${change}`}>{change}</span>
        <AddedRemoved added={added} removed={removed} />
        {reverted && <RevertedMark isWhole={reverted.isWhole} />}
        <AuthorMark file={file} />
        {doubt !== undefined && (
          <span className="minor doubt" data-tooltip={doubt}>
            <Info role="img" aria-label={doubt} />
          </span>
        )}
        <span className="fill" />
        {!isReadOnly && <LogButton path={path} />}
        {!isReadOnly && <Button onClick={() => revert()}>Revert file…</Button>}
      </header>
      {missing !== undefined && (
        <Notice severity="warning">
          {missing}
          {changes?.calls?.some(({ lines }) => lines) && ' These are its recorded edits.'}
        </Notice>
      )}
      {notes.map((note) => (
        <Notice key={note}>{note}</Notice>
      ))}
      {isFolded ? (
        <div className="hunk-bar">
          <span className="fill clip">Git ignores this file, so it may hold secrets.</span>
          <Button className="link" onClick={() => setUnfolded(true)}>
            Show diff
          </Button>
        </div>
      ) : !parts ? (
        <div style={{ minHeight: Math.max(LEAST_LINES, (added ?? 0) + (removed ?? 0)) * LINE_HEIGHT }}>
          {fetched.error !== undefined && <Pending error={fetched.error} />}
        </div>
      ) : diff && diff.type !== 'unavailable' && parts.length === 0 ? (
        <DiffView diff={diff} path={path} onShowAnyway={isForced ? undefined : () => setForced(true)} />
      ) : (
        keyed(parts).map(([name, part], index) => (
          <PartView
            key={name}
            part={part}
            path={path}
            options={options}
            action={
              hasParts &&
              (reverted?.parts.includes(index) ? (
                <RevertedMark isWhole />
              ) : (
                <Button className="link" onClick={() => revert(index)}>
                  {diff ? 'Revert hunk…' : 'Revert edit…'}
                </Button>
              ))
            }
          />
        ))
      )}
    </article>
  )
}
