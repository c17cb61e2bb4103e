// The marks of findings and test runs, on a step's row, on a run's card and on the timeline.
import './findings.css'
import { Check, TriangleAlert, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { FINDING_NAMES, type Finding, isGrave } from '../../shared/findings.ts'
import { briefTestRun, describeTestRun, testsOf } from '../../shared/test-runs.ts'
import type { ShownNode } from '../../shared/views.ts'
import { useOpen } from '../history/store.ts'
import { useCall } from '../ui/use-call.ts'
import { useFindings } from './store.ts'

const toneOf = (finding: Finding): string => (isGrave(finding) ? 'failed' : 'needs-look')

export function StepMarks({ node }: { node: ShownNode }): ReactNode {
  const tests = testsOf(node)
  // A failed run has its own mark already.
  const findings = useFindings().filter(
    (finding) => finding.node === node.id && !(tests && finding.kind === 'tests-failing'),
  )
  return (
    <>
      {tests && (
        <span className={`badge result ${tests.passed ? 'complete' : 'failed'}`} data-tooltip={describeTestRun(tests)}>
          {tests.passed ? <Check /> : <X />} {briefTestRun(tests)}
        </span>
      )}
      {findings.map((finding) => (
        <span key={finding.id} className={`badge result ${toneOf(finding)}`} data-tooltip={finding.text}>
          <TriangleAlert /> {FINDING_NAMES[finding.kind].toLowerCase()}
        </span>
      ))}
    </>
  )
}

/** The gravest finding, and the kinds of the others. */
export function FindingLine({ findings: [first, ...others] }: { findings: Finding[] }): ReactNode {
  if (!first) return null
  return (
    <span className="run-line finding-line">
      <span className={`clip ${toneOf(first)}`} data-tooltip={first.text}>
        {FINDING_NAMES[first.kind]}: {first.text}
      </span>
      {Array.from(
        Map.groupBy(others, ({ kind }) => kind),
        ([kind, group]) => (
          <span key={kind} className="badge" data-tooltip={group.map(({ text }) => text).join('\n')}>
            {FINDING_NAMES[kind].toLowerCase()}
          </span>
        ),
      )}
    </span>
  )
}

function TimelineMark({ finding, fractionOf }: { finding: Finding; fractionOf(x: number): number }): ReactNode {
  const { key, revision } = useOpen(({ info }) => info)
  const leaf = useOpen(({ cursor }) => cursor?.leaf ?? null)
  const at = useCall('seek', [key, leaf, { moment: finding.node }], revision).value
  const fraction = at?.leaf === leaf ? fractionOf(at.x) : -1
  if (fraction < 0 || fraction > 1) return null
  return <TriangleAlert className={`finding-mark ${toneOf(finding)}`} style={{ left: `${fraction * 100}%` }} />
}

/** Each mark costs a call whenever the history grows. */
const MOST_ON_TIMELINE = 20

export function TimelineMarks({ fractionOf }: { fractionOf(x: number): number }): ReactNode {
  // The gravest is drawn last, and so on top.
  return useFindings()
    .slice(0, MOST_ON_TIMELINE)
    .reverse()
    .map((finding) => <TimelineMark key={finding.id} finding={finding} fractionOf={fractionOf} />)
}
