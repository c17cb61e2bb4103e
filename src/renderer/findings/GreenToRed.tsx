// For a step whose tests failed: what changed since they last passed.
import type { ReactNode } from 'react'
import { testsOf } from '../../shared/test-runs.ts'
import type { ShownNode, GreenToRed as Span } from '../../shared/views.ts'
import { openBisect } from '../bisect/store.ts'
import { showChanges } from '../changes/store.ts'
import { moveTo, setRange, useOpen } from '../history/store.ts'
import { Button } from '../ui/controls.tsx'
import { useCall } from '../ui/use-call.ts'

async function showDiff({ red, range }: Span): Promise<void> {
  await moveTo({ moment: red })
  setRange(range)
  showChanges('range')
}

/** The Step tab offers to bisect any command that failed, so it needs no second offer. */
export function GreenToRed({ node, offersBisect }: { node: ShownNode; offersBisect?: boolean }): ReactNode {
  const { key, revision } = useOpen(({ info }) => info)
  const hasFailed = testsOf(node)?.passed === false
  const span = useCall('greenToRed', hasFailed ? [key, node.id] : null, revision).value
  if (!hasFailed || !span) return null
  return (
    <div className="green-to-red">
      <Button
        className="link"
        data-tooltip="Show what changed between the last test run that passed and the first that failed"
        onClick={() => showDiff(span)}
      >
        Changes since the tests passed
      </Button>
      {offersBisect && (
        <Button
          className="link"
          data-tooltip="Run the tests on the steps between the two. You confirm the command first."
          onClick={() => openBisect({ good: span.green, bad: span.red })}
        >
          Bisect…
        </Button>
      )}
    </div>
  )
}
