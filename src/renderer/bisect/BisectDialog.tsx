// "Find the step that broke this": the command and the range to confirm, then the progress.

import { Fragment, type ReactNode, useEffect, useState } from 'react'
import type { BisectPlan, BisectRequest, BisectResult } from '../../shared/bisecting.ts'
import { messageOf } from '../../shared/errors.ts'
import { counted } from '../../shared/format.ts'
import { call } from '../bridge.ts'
import { CONFIRM_KEYS } from '../commands/accelerators.ts'
import { useHistory } from '../history/store.ts'
import { Button, Select } from '../ui/controls.tsx'
import { Dialog } from '../ui/Dialog.tsx'
import { ErrorNotice, Pending, Warnings } from '../ui/notices.tsx'
import { Scroller } from '../ui/Scroller.tsx'
import { useCall } from '../ui/use-call.ts'
import { FirstBadStep } from './FirstBadStep.tsx'
import { closeBisect, useBisect } from './store.ts'

const VERDICTS = {
  good: { word: '✓ passes', className: 'complete' },
  bad: { word: '✕ fails', className: 'failed' },
  skipped: { word: 'skipped', className: 'muted' },
}

function describePlan({ steps, runs, dependencies }: BisectPlan): string {
  const copied = dependencies.length > 0 ? `, with a copy of ${dependencies.join(', ')}` : ''
  return `${counted(steps, 'step')}, in about ${runs} runs. The command runs in a scratch folder${copied}.`
}

function Runs({ isRunning }: { isRunning: boolean }): ReactNode {
  const { doing = 'Starting', fraction, tested = [] } = useBisect(({ progress }) => progress) ?? {}
  return (
    <>
      {tested.map(({ node, label, verdict }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: runs are only appended, and a step can be tested on both sides.
        <Fragment key={`${node} ${index}`}>
          <dt>
            <span className={VERDICTS[verdict].className}>{VERDICTS[verdict].word}</span>
          </dt>
          <dd>
            <span className="clip">{label}</span>
          </dd>
        </Fragment>
      ))}
      {isRunning && (
        <>
          <dt>
            <progress aria-label="Progress" value={fraction} />
          </dt>
          <dd role="status">
            <span className="clip">{doing}…</span>
          </dd>
        </>
      )}
    </>
  )
}

function Bisect({ historyKey, request }: { historyKey: string; request: BisectRequest }): ReactNode {
  const suggested = useCall('suggestBisect', [historyKey, request])
  const [edits, setEdits] = useState<{ command?: string; good?: string }>({})
  const [version, setVersion] = useState(0)
  const [outcome, setOutcome] = useState<{ isRunning?: boolean; failure?: string; result?: BisectResult | null }>({})
  const { isRunning = false, failure, result } = outcome
  const { command = '', good, bad, earlier = [] } = { ...suggested.value, ...edits }
  const { value: plan, error, isStale } = useCall('planBisect', bad ? [historyKey, { good, bad }] : null, version)
  const project = useCall('projectFolder', [historyKey], version).value
  useEffect(() => () => void call('cancel', 'bisect'), [])
  if (result) return <FirstBadStep historyKey={historyKey} result={result} />

  const canRun = plan !== undefined && !isStale && !isRunning && command.trim() !== ''
  async function run(): Promise<void> {
    if (!canRun) return
    useBisect.setState({ progress: null })
    setOutcome({ isRunning: true })
    setOutcome(
      await call('bisect', historyKey, { good, bad }, command).then(
        (found) => ({ result: found }),
        (cause: unknown) => ({ failure: messageOf(cause) }),
      ),
    )
  }
  const locate = project?.whyNeeded && (
    <Button onClick={() => call('chooseFolder', historyKey).then(() => setVersion(version + 1))}>
      Locate the project…
    </Button>
  )
  const footer = (
    <>
      <span className="fill muted">The command comes from the history. Read it before you run it.</span>
      <Button data-focus onClick={isRunning ? () => call('cancel', 'bisect') : closeBisect}>
        Cancel
      </Button>
      <Button className="primary" data-tooltip={CONFIRM_KEYS} disabled={!canRun} onClick={run}>
        Run…
      </Button>
    </>
  )
  return (
    <Dialog
      title="Find the step that broke this"
      size="medium"
      footer={footer}
      onClose={isRunning ? undefined : closeBisect}
      onConfirm={run}
    >
      <Warnings texts={plan?.warnings} actions={locate} />
      {!suggested.value ? (
        <Pending error={suggested.error} />
      ) : (
        <Scroller label="Bisect" className="stack padded">
          <dl className="form">
            <dt>Command</dt>
            <dd>
              <textarea
                aria-label="Command"
                className="fill mono"
                rows={Math.min(8, Math.max(2, command.split('\n').length))}
                spellCheck={false}
                disabled={isRunning}
                value={command}
                onChange={({ target }) => setEdits({ ...edits, command: target.value })}
              />
            </dd>
            <dt>Passes at</dt>
            <dd>
              <fieldset className="fill" disabled={isRunning}>
                <Select
                  label="Where the command still passes"
                  value={good}
                  options={earlier.map(({ node, label }) => [node, label] as const)}
                  onChange={(node) => setEdits({ ...edits, good: node })}
                />
              </fieldset>
            </dd>
            {plan && (
              <>
                <dt>Fails at</dt>
                <dd>
                  <span className="clip">{plan.bad.label}</span>
                </dd>
                <dt>Search</dt>
                <dd>{describePlan(plan)}</dd>
              </>
            )}
            <Runs isRunning={isRunning} />
          </dl>
          <ErrorNotice error={failure ?? error} />
        </Scroller>
      )}
    </Dialog>
  )
}

export function BisectDialog(): ReactNode {
  const asked = useBisect(({ request }) => request)
  const openKey = useHistory(({ open }) => open?.info.key)
  useEffect(() => {
    if (asked && asked.key !== openKey) closeBisect()
  }, [asked, openKey])
  if (!asked || asked.key !== openKey) return null
  const { key, ...request } = asked
  return <Bisect key={JSON.stringify(asked)} historyKey={key} request={request} />
}
