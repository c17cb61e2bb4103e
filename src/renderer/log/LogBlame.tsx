// A file as it is on disk, with the prompt behind each line. A click on a line shows its change beside the file.
import '../files/files.css'
import { type ReactNode, useState } from 'react'
import type { BlamedStep } from '../../shared/file-blame.ts'
import type { LogEntry } from '../../shared/file-log.ts'
import { formatTime } from '../../shared/format.ts'
import { Source } from '../files/Source.tsx'
import { useLibrary } from '../library/store.ts'
import { useLibraryVersion } from '../library/use-library-version.ts'
import { useWrites } from '../restore/store.ts'
import { Button } from '../ui/controls.tsx'
import { Empty, Pending } from '../ui/notices.tsx'
import { Scroller } from '../ui/Scroller.tsx'
import { useCall } from '../ui/use-call.ts'
import { useReturns } from '../ui/use-returns.ts'
import { LoggedChange } from './LoggedChange.tsx'
import { logEntryId, useLog } from './store.ts'

const UNKNOWN = 'No history is known to have written this line.'

/** `entries` are those of the file's log, newest first. */
export function LogBlame({ entries }: { entries: readonly [LogEntry, ...LogEntry[]] }): ReactNode {
  const [{ key, path, file }] = entries
  const { value: blame, error } = useCall(
    'fileBlame',
    [key, path],
    `${useLibraryVersion()} ${useWrites()} ${useReturns()}`,
  )
  const histories = useLibrary((library) => library.entries)
  const picked = useLog((log) => log.picked)
  const [isUnknownPicked, setIsUnknownPicked] = useState(false)
  if (!blame) return <Pending error={error} />

  const { lines, steps } = blame
  const stepAt = (index: number): BlamedStep | undefined => steps[lines[index]?.step ?? -1]
  const step = isUnknownPicked ? undefined : (steps.find((each) => logEntryId(each) === picked) ?? steps[0])
  const entry =
    step &&
    (entries.find((each) => logEntryId(each) === logEntryId(step)) ?? {
      ...step,
      file,
      change: 'modified' as const,
      unsure: false,
    })
  function pick(index: number): void {
    const own = stepAt(index)
    setIsUnknownPicked(!own)
    if (own) useLog.setState({ picked: logEntryId(own) })
  }
  function margin(index: number): ReactNode {
    const own = stepAt(index)
    const starts = index === 0 || own !== stepAt(index - 1)
    const about = own && [own.prompt?.label, own.label, histories.get(own.key)?.title, own.time && formatTime(own.time)]
    return (
      <span className={`blame ${starts ? 'starts' : ''}`} data-tooltip={about?.filter(Boolean).join('\n') ?? UNKNOWN}>
        {starts && own && (
          <Button className="link clip" onClick={() => pick(index)}>
            {own.prompt?.label ?? own.label}
          </Button>
        )}
        {starts && !own && <span className="muted">unknown</span>}
      </span>
    )
  }
  const touched = new Set(lines.flatMap((_, index) => (step && stepAt(index) === step ? index + 1 : [])))
  return (
    <div className="side-by-side file-log with-blame">
      <div className="column">
        <Scroller label="Blame" className="blamed">
          <Source
            text={lines.map(({ text }) => `${text}\n`).join('')}
            path={path}
            history={key}
            touched={touched}
            margin={margin}
            onLine={pick}
          />
        </Scroller>
      </div>
      {entry ? (
        <LoggedChange key={logEntryId(entry)} entry={entry} />
      ) : (
        <Empty title={steps.length > 0 ? UNKNOWN : 'No history is known to have written these lines'}>
          It may be a person’s work, or that of a script whose changes were not recorded.
        </Empty>
      )}
    </div>
  )
}
