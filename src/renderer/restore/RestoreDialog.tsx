// Plans a restore, previews it and applies it. Success is reported only after the files have been written.

import { CONFIRM_KEYS } from '../commands/accelerators.ts'
import { ChooseFolder } from '../content/ChooseFolder.tsx'
import './restore.css'
import { type ReactNode, useMemo, useState } from 'react'
import { messageOf } from '../../shared/errors.ts'
import { counted } from '../../shared/format.ts'
import type { ConflictChoice } from '../../shared/restore.ts'
import { call, type Result } from '../bridge.ts'
import { BlindSpots } from '../content/BlindSpots.tsx'
import { Location } from '../content/Location.tsx'
import { TaskProgress } from '../shell/TaskProgress.tsx'
import { Button, Segmented } from '../ui/controls.tsx'
import { Dialog } from '../ui/Dialog.tsx'
import { ErrorNotice, Notice, Pending, Warnings } from '../ui/notices.tsx'
import { describeEffect } from './effect.ts'
import { PlanView } from './PlanView.tsx'
import { Restored } from './Restored.tsx'
import { preview, type RestoreRequest, useRestore, useWrites } from './store.ts'
import { type Attempt, usePlan } from './use-plan.ts'

const SIDES = [
  ['before', 'Before this step'],
  ['after', 'After this step'],
] as const

const WORDS = {
  restore: { title: 'Restore', verb: 'Restore' },
  revert: { title: 'Revert', verb: 'Revert' },
  putBack: { title: 'Put back', verb: 'Put back' },
  undo: { title: 'Undo a restore', verb: 'Undo' },
  redo: { title: 'Redo a restore', verb: 'Redo' },
  finish: { title: 'Finish a restore', verb: 'Finish' },
}

const close = (): void => preview(null)

function RestorePreview({ asked }: { asked: RestoreRequest }): ReactNode {
  const [attempt, setAttempt] = useState<Attempt>({ request: asked, folder: null })
  const { request } = attempt
  const [resolved, setResolved] = useState<{ attempt: Attempt; choices: ConflictChoice[] }>()
  const choices = resolved?.attempt === attempt ? resolved.choices : undefined
  const { planned, needsFolder, error, isStale, isScratch } = usePlan(attempt, choices)
  const isFromHistory = 'key' in request
  const [ticks, setTicks] = useState<{ attempt: Attempt; paths: ReadonlySet<string> }>()
  const [applying, setApplying] = useState<{ attempt: Attempt; result?: Result<'applyPlan'>; failure?: string }>()
  const { result, failure } = applying?.attempt === attempt ? applying : {}
  const isBusy = applying?.attempt === attempt && !result && failure === undefined
  const files = planned?.plan.files
  const defaultTicks = useMemo(
    () => new Set(files?.filter(({ selected }) => selected).map(({ path }) => path)),
    [files],
  )
  const ticked = ticks?.attempt === attempt ? ticks.paths : defaultTicks
  const chosen = files?.filter(({ path }) => ticked.has(path)) ?? []
  const refused = chosen.filter(({ refusal }) => refusal !== null).length
  const conflicted = chosen.filter(({ conflicts }) => conflicts?.some(({ resolution }) => !resolution)).length
  const blocked = files?.filter((file) => file.blocked && !ticked.has(file.path)).length ?? 0
  const changes = chosen.filter(({ action }) => action !== 'unchanged').length
  const atRisk = chosen.filter(({ warnings }) => warnings.length > 0).length
  // An undo that changes no file can still be applied, because it resolves an interrupted restore.
  const canApply = planned && !isBusy && !isStale && refused === 0 && (changes > 0 || 'restore' in request)

  async function apply(): Promise<void> {
    if (!canApply) return
    setApplying({ attempt })
    const outcome = await call('applyPlan', planned.id, [...ticked]).then(
      (applied) => ({ result: applied }),
      (cause: unknown) => ({ failure: messageOf(cause) }),
    )
    setApplying({ attempt, ...outcome })
    useWrites.setState((count) => count + 1)
  }
  function choose(choice: ConflictChoice): void {
    if (isBusy) return
    // A choice for a whole file replaces those for its single conflicts.
    const others = choices?.filter(({ path }) => choice.number !== undefined || path !== choice.path) ?? []
    setResolved({ attempt, choices: [...others, choice] })
  }
  async function chooseFolder(): Promise<void> {
    const picked = isFromHistory ? await call('chooseFolder', request.key) : null
    if (picked !== null) setAttempt({ request, folder: picked })
  }

  const folder = attempt.folder ?? planned?.plan.root ?? ''
  const { title, verb } = WORDS[request.action]
  if (result && planned) return <Restored result={result} plan={planned.plan} ticked={ticked} />
  const isAllUnknown =
    planned?.plan.files.length === 0 && planned.plan.unknown.length + planned.plan.blindSpots.length > 0
  const safetyNote = request.action === 'putBack' ? 'Only new files are written' : 'Replaced files are backed up'
  const footer = (
    <>
      <span
        className={`fill ${refused > 0 ? 'failed' : atRisk + blocked > 0 || isAllUnknown ? 'interrupted' : 'muted'}`}
      >
        {isBusy ? (
          <TaskProgress task="restore" />
        ) : conflicted > 0 ? (
          `Choose what to write at each conflict in ${counted(conflicted, 'file')}, or deselect those files.`
        ) : refused > 0 ? (
          `${counted(refused, 'selected file')} cannot be written. Deselect those files to continue.`
        ) : isAllUnknown ? (
          'No file can be put back, because the files’ earlier content is not recorded.'
        ) : (
          planned &&
          `${blocked > 0 ? `${counted(blocked, 'file')} blocked and left out. ` : ''}${atRisk > 0 ? `${counted(atRisk, 'selected file')} with a warning. ` : ''}${safetyNote}, and this can be undone.`
        )}
      </span>
      <Button disabled={isBusy} onClick={close}>
        Cancel
      </Button>
      <Button className="primary" data-tooltip={CONFIRM_KEYS} disabled={!canApply} onClick={apply}>
        {!planned || isAllUnknown
          ? verb
          : changes === 0 && !('restore' in request)
            ? 'Nothing to change'
            : describeEffect(chosen, 'planned') || verb}
      </Button>
    </>
  )
  return (
    <Dialog
      title={
        !planned
          ? title
          : isFromHistory || request.action === 'finish'
            ? `${title}: ${planned.plan.title}`
            : planned.plan.title
      }
      size={needsFolder || (error && request.action === 'putBack') ? 'small' : 'large'}
      footer={footer}
      onClose={isBusy ? undefined : close}
      onConfirm={apply}
    >
      {isFromHistory && !needsFolder && (
        <div className="bar">
          <span className="muted">Into</span>
          <Location file={folder} target={folder ? { path: folder, isLocal: true } : undefined} isFolder />
          <Button className="link choose-another" disabled={isBusy} onClick={chooseFolder}>
            Choose another folder…
          </Button>
          <span className="fill" />
          {request.action === 'restore' && (
            <Segmented
              label="Which state"
              value={request.target.side}
              options={SIDES}
              onChange={(side) =>
                isBusy || setAttempt({ ...attempt, request: { ...request, target: { ...request.target, side } } })
              }
            />
          )}
        </div>
      )}
      <ErrorNotice
        error={failure}
        actions={<Button onClick={() => setAttempt({ ...attempt })}>Preview again</Button>}
      />
      {isScratch && (
        <Notice>This is an example, so the files go to a scratch folder that started with its last known files.</Notice>
      )}
      <Warnings texts={planned?.plan.warnings} />
      {planned && (
        <BlindSpots
          spots={planned.plan.blindSpots}
          effect="changed files that this plan cannot put back"
          isOpenAtFirst={planned.plan.files.length === 0}
        />
      )}
      {planned ? (
        <PlanView
          planned={planned}
          ticked={ticked}
          onTick={(paths) => isBusy || setTicks({ attempt, paths })}
          onChoose={choose}
        />
      ) : needsFolder ? (
        <ChooseFolder question="Where should the files go?" reason={needsFolder} onChoose={chooseFolder} />
      ) : (
        <div className="column">
          <Pending error={error} />
        </div>
      )}
    </Dialog>
  )
}

export function RestoreDialog(): ReactNode {
  const request = useRestore((restore) => restore.request)
  return request && <RestorePreview key={JSON.stringify(request)} asked={request} />
}
