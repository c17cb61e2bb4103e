import type { ReactNode } from 'react'
import { counted } from '../../shared/format.ts'
import type { Problem } from '../../shared/model.ts'
import { CommandButton } from '../commands/CommandButton.tsx'
import { Location } from '../content/Location.tsx'
import { NodeLink } from '../history/NodeLink.tsx'
import { useOpen } from '../history/store.ts'
import { useProblems, useVerification } from '../history/verification.ts'
import { TaskProgress } from '../shell/TaskProgress.tsx'
import { Chunked } from '../ui/Chunked.tsx'
import { Empty, Notice } from '../ui/notices.tsx'
import { Scroller } from '../ui/Scroller.tsx'

function ProblemView({ file, line, message, node }: Problem): ReactNode {
  return (
    <article className="trouble">
      <div className="failed">{message}</div>
      <div className="diagnostic-title">
        <Location file={file} line={line} target={{ path: file, line: line ?? undefined, isLocal: true }} />
        <span className="fill" />
        {node !== undefined && <NodeLink node={node}>Go to its step</NodeLink>}
      </div>
    </article>
  )
}

export function Problems(): ReactNode {
  const { key, notices } = useOpen(({ info }) => info)
  const result = useVerification((verification) => (verification.key === key ? verification.result : undefined))
  const { problems, count } = useProblems()
  const summary = result
    ? `${result.cancelled ? 'Cancelled. So far' : 'Verified every record and object'}: ${count > 0 ? counted(count, 'problem') : 'no damage'}.`
    : `${counted(count, 'problem')} found while reading${count > problems.length ? `; the first ${problems.length} are listed` : ''}.`
  return (
    <>
      <div className="bar">
        <span className="fill muted">{result === null ? <TaskProgress task="verify" /> : summary}</span>
        <CommandButton command="verify">Verify</CommandButton>
      </div>
      <Scroller id="inspector" label="Problems" className="column">
        {notices.length > 0 && <Notice>{notices.join('\n')}</Notice>}
        {problems.length === 0 && (
          <Empty title="No damage found">{!result && 'Verify also checks each stored file against its hash.'}</Empty>
        )}
        <Chunked
          count={problems.length}
          line={(index) => <ProblemView key={index} {...(problems[index] as Problem)} />}
        />
      </Scroller>
    </>
  )
}
