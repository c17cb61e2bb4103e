// Lists every comment of the history, those on files outside the shown scope included.
import type { ReactNode } from 'react'
import { counted } from '../../shared/format.ts'
import { inReadingOrder, placeOf, type ReviewComment } from '../../shared/review.ts'
import { call } from '../bridge.ts'
import { useOpen } from '../history/store.ts'
import { menuHandlers, pathMenu } from '../paths/path-menu.ts'
import { copy, showFailure, showStatus } from '../shell/messages.ts'
import { Button } from '../ui/controls.tsx'
import { Dialog } from '../ui/Dialog.tsx'
import { openMenu } from '../ui/Menu.tsx'
import { Empty } from '../ui/notices.tsx'
import { Scroller } from '../ui/Scroller.tsx'
import { CommentCard } from './CommentCard.tsx'
import { changeReview, closeDraft, useComments } from './store.ts'

export async function copyReview(key: string): Promise<void> {
  if (!(await closeDraft())) return
  const prompt = await call('reviewPrompt', key).catch(showFailure)
  if (!prompt) return
  const { text, comments, reverted } = prompt
  const caveat = reverted === null ? ' The project is not on this machine, so reverts are not listed.' : ''
  if (text === '') return showStatus(`There is no open comment${caveat ? `.${caveat}` : ', and nothing was reverted.'}`)
  const parts = [comments && counted(comments, 'comment'), reverted && counted(reverted, 'reverted or changed file')]
  await copy(text, 'the prompt')
  showStatus(`Copied a prompt with ${parts.filter(Boolean).join(' and ')}.${caveat}`)
}

export function CommentsDialog({
  onGoTo,
  onClose,
}: {
  onGoTo(comment: ReviewComment): void
  onClose(): void
}): ReactNode {
  const key = useOpen(({ info }) => info.key)
  const comments = inReadingOrder(useComments())
  const open = comments.filter(({ resolved, text }) => !resolved && text !== '')
  const close = (): void => void closeDraft().then(onClose)
  const footer = (
    <>
      <Button
        disabled={open.length === 0}
        onClick={() => changeReview(key, { comments: open.map((comment) => ({ ...comment, resolved: true })) })}
      >
        Resolve all
      </Button>
      <span className="fill" />
      <Button className="primary" onClick={() => copyReview(key).then(onClose)}>
        Copy as prompt
      </Button>
    </>
  )
  const link = (comment: ReviewComment): ReactNode => (
    <Button
      className="link mono"
      onClick={() => onGoTo(comment)}
      {...menuHandlers((anchor) => openMenu(anchor, pathMenu({ path: comment.path, line: comment.from ?? undefined })))}
    >
      {placeOf(comment)}
    </Button>
  )
  return (
    <Dialog title="Review comments" size="medium" footer={footer} onClose={close}>
      <Scroller label="Comments">
        {comments.length === 0 && (
          <Empty title="No comments yet">In Changes, click a line’s number to comment on it.</Empty>
        )}
        {comments.map((comment) => (
          <CommentCard key={comment.id} comment={comment} heading={link(comment)} isDetached />
        ))}
      </Scroller>
    </Dialog>
  )
}
