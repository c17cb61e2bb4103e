// The net change of the history or a part of it, laid out for review.

import { type ReactNode, useEffect } from 'react'
import { type ChangeList, isAgents, type Scope } from '../../shared/changes.ts'
import { describeCommit } from '../../shared/commits.ts'
import { call } from '../bridge.ts'
import { menuOf } from '../commands/run.ts'
import { copyReview } from '../comments/CommentsDialog.tsx'
import { BlindSpots } from '../content/BlindSpots.tsx'
import { useDiffLayout } from '../content/diff-layout.ts'
import { useCommits } from '../git/store.ts'
import { useOpen } from '../history/store.ts'
import { RecorderOffer } from '../recorder/coverage.tsx'
import { previewRevert } from '../restore/store.ts'
import { showFailure, showStatus } from '../shell/messages.ts'
import { shortPath } from '../shell/preferences.ts'
import { Button, Segmented, Select } from '../ui/controls.tsx'
import { MenuButton, type MenuGroups } from '../ui/Menu.tsx'
import { Pending } from '../ui/notices.tsx'
import { useCall } from '../ui/use-call.ts'
import { ChangedFiles } from './ChangedFiles.tsx'
import { extentsOnOffer, REVERT_LABELS } from './extents.ts'
import { LineCounts } from './LineCounts.tsx'
import { useChanges, useReverted, useScope, useSelection } from './store.ts'
import { useReview } from './use-review.ts'

async function savePatch(key: string, scope: Scope): Promise<void> {
  const path = await call('savePatch', key, scope).catch(showFailure)
  if (path) showStatus(`Saved ${shortPath(path)}.`)
}

/** A patch leaves out the files that are known to be others' work. */
const hasPatch = ({ files }: ChangeList): boolean =>
  files.some(
    (file) => file.place !== 'harness' && (isAgents(file) || file.doer === 'unclear' || file.doer === 'either'),
  )

export function Changes(): ReactNode {
  const { key, revision } = useOpen(({ info }) => info)
  const extent = useChanges((changes) => changes.extent)
  const selection = useSelection()
  const commits = useCommits()
  const wanted = useScope()
  const { value: list, error, args, requestKey } = useCall('changes', [key, wanted], revision)
  // The buttons act on what is shown, which lags the cursor while it moves.
  const scope = list && args?.[1]
  const review = useReview(scope, list, requestKey)
  const reverted = useReverted(scope)
  const { reviewedUpTo } = review
  // The scope stays as it is while it is shown, so that finishing a review does not empty the screen.
  useEffect(() => {
    if (extent !== 'review' && reviewedUpTo !== null) useChanges.setState({ reviewedUpTo })
  }, [extent, reviewedUpTo])
  const hasFiles = list?.files.some(({ place }) => place !== 'harness') ?? false
  const hasBlindSpots = Boolean(list?.blindSpots.length)
  const canRevert = hasFiles || hasBlindSpots
  const hasFeedback = reverted.size > 0 || review.comments.some(({ resolved }) => !resolved)

  function menu(): MenuGroups {
    const isSplit = useDiffLayout.getState() === 'split'
    return [
      [
        {
          label: 'Side by side',
          isChecked: isSplit,
          run: () => useDiffLayout.setState(isSplit ? 'unified' : 'split', true),
        },
      ],
      [
        ...menuOf([['reviewComments', 'copyReview']]).flat(),
        ...(review.state?.lastCompleteNode ? [{ label: 'Finish review', run: review.finish }] : []),
      ],
      scope && hasPatch(list) ? [{ label: 'Save as a patch…', run: () => savePatch(key, scope) }] : [],
    ]
  }
  return (
    <>
      <div className="bar">
        <Segmented
          label="Changes of"
          value={extent}
          options={extentsOnOffer(selection)}
          onChange={(picked) =>
            useChanges.setState({ extent: picked, reviewedUpTo: reviewedUpTo ?? selection.reviewedUpTo })
          }
        />
        {extent === 'commit' && (
          <span className="commit-choice">
            <Select
              label="Commit"
              value={selection.commit?.hash ?? null}
              options={commits.map((each) => [each.hash, describeCommit(each)] as const)}
              onChange={(commit) => useChanges.setState({ commit })}
            />
          </span>
        )}
        {!list?.isCommit && (
          <span className="clip changes-title" data-tooltip={list?.title}>
            {list?.title}
          </span>
        )}
        {canRevert && list && <LineCounts counts={list.counts} />}
        <span className="fill" />
        {hasFeedback && (
          <Button
            data-tooltip="Copy your comments, and what you reverted, for the agent"
            onClick={() => copyReview(key)}
          >
            Copy as prompt
          </Button>
        )}
        <Button disabled={!canRevert} onClick={() => scope && previewRevert({ scope, files: [] })}>
          {REVERT_LABELS[(scope ?? wanted).of] ?? 'Revert these…'}
        </Button>
        <MenuButton label="More for these changes" groups={menu} />
      </div>
      {list && (
        <BlindSpots
          key={String(hasFiles)}
          spots={list.blindSpots}
          effect="changed files that are not listed"
          isOpenAtFirst={!hasFiles}
          hasLinks
        />
      )}
      {list && scope ? (
        <ChangedFiles key={JSON.stringify(scope)} scope={scope} list={list} review={review} reverted={reverted} />
      ) : (
        <Pending error={error} />
      )}
      {(list?.counts.isPartial || hasBlindSpots) && <RecorderOffer />}
    </>
  )
}
