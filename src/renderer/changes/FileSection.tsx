// One file of a change: its diff, or else the calls that changed it, with what can be taken back beside each part.
import { Info } from 'lucide-react'
import { type ReactNode, useMemo, useRef, useState } from 'react'
import type { ChangedFile, FileChanges, Scope, StatedChange } from '../../shared/changes.ts'
import { countLines, type DiffLine, hunksIn } from '../../shared/diff.ts'
import { Diff } from '../content/Diff.tsx'
import { keyed } from '../content/keyed.ts'
import { Location } from '../content/Location.tsx'
import { DiffView } from '../files/DiffView.tsx'
import { useOpen } from '../history/store.ts'
import { LogButton } from '../log/LogButton.tsx'
import { preview } from '../restore/store.ts'
import { Button } from '../ui/controls.tsx'
import { Notice, Pending } from '../ui/notes.tsx'
import { useCall } from '../ui/use-call.ts'
import { useWasNear } from '../ui/use-was-near.ts'
import { Signs } from './LineCounts.tsx'

const LINE_HEIGHT = 20
const LEAST_LINES = 6

interface Look {
  layout: 'unified' | 'split'
  /** How many lines of each part show at first. */
  most?: number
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
  look,
  action,
}: {
  part: Part
  path: string
  look: Look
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
          <Diff lines={lines} path={path} layout={layout ?? look.layout} most={look.most} />
        ) : (
          <div style={{ height: Math.min(lines.length, look.most ?? lines.length) * LINE_HEIGHT }} />
        ))}
    </div>
  )
}

interface Props extends Look {
  scope: Scope
  file: ChangedFile
  /** Where they came with the list. */
  changes?: FileChanges
  /** Where that is not the open one. */
  history?: { key: string; revision: number }
  children?: ReactNode
}

export function FileSection({ scope, file, changes: given, history, children, ...look }: Props): ReactNode {
  const { path, from, change, missing, notes, doubt, added, removed } = file
  const { key, revision } = useOpen(({ info }) => info) ?? history
  const element = useRef<HTMLElement>(null)
  const isNear = useWasNear(element)
  const [insists, setInsists] = useState(false)
  const asked = useCall('fileChanges', insists || (isNear && !given) ? [key, scope, path, insists] : null, revision)
  const changes = insists ? (asked.value ?? given) : (given ?? asked.value)
  const parts = useMemo(() => changes && partsOf(changes), [changes])
  const revert = (part?: number): void => preview({ action: 'revert', key, target: { scope, files: [path], part } })
  const hasParts = (parts?.length ?? 0) > 1 || from !== undefined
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
        <Signs added={added} removed={removed} />
        {doubt !== undefined && (
          <span className="minor doubt" title={doubt}>
            <Info role="img" aria-label={doubt} />
          </span>
        )}
        <span className="fill" />
        <LogButton path={path} />
        <Button onClick={() => revert()}>Revert file…</Button>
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
      {!parts ? (
        <div style={{ minHeight: Math.max(LEAST_LINES, (added ?? 0) + (removed ?? 0)) * LINE_HEIGHT }}>
          {asked.error !== undefined && <Pending error={asked.error} />}
        </div>
      ) : diff && diff.type !== 'unavailable' && parts.length === 0 ? (
        <DiffView diff={diff} path={path} onInsist={insists ? undefined : () => setInsists(true)} />
      ) : (
        keyed(parts).map(([name, part], index) => (
          <PartView
            key={name}
            part={part}
            path={path}
            look={look}
            action={
              hasParts && (
                <Button className="link" onClick={() => revert(index)}>
                  {diff ? 'Revert hunk…' : 'Revert edit…'}
                </Button>
              )
            }
          />
        ))
      )}
      {children}
    </article>
  )
}
