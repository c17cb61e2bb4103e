import { CONFIRM_KEYS } from '../commands/accelerators.ts'
import './comments.css'
import { type ReactNode, useEffect, useLayoutEffect, useRef } from 'react'
import { MAX_LENGTH } from '../../shared/notes.ts'
import type { ReviewComment } from '../../shared/review.ts'
import { Code } from '../content/Code.tsx'
import { useOpen } from '../history/store.ts'
import { useLayout } from '../shell/layout.ts'
import { Button } from '../ui/controls.tsx'
import {
  changeDraft,
  changeReview,
  closeDraft,
  deleteComment,
  editComment,
  saveDraft,
  useDraft,
  useWantedComment,
} from './store.ts'

const QUOTED_LINES = 6

function linesLabel({ side, from, to }: ReviewComment): string {
  const lines = from === null ? 'Edited lines' : from === to ? `Line ${from}` : `Lines ${from}–${to}`
  return side === 'before' ? `${lines}, before the change` : lines
}

function Editor(): ReactNode {
  const draft = useDraft()
  const field = useRef<HTMLTextAreaElement>(null)
  useLayoutEffect(() => {
    // The editor is mounted again when its lines move. Keys must not then go to the window's shortcuts.
    if (!useDraft.getState()?.wantsFocus && document.activeElement !== document.body) return
    field.current?.focus({ preventScroll: !useDraft.getState()?.wantsFocus })
    field.current?.setSelectionRange(MAX_LENGTH.text, MAX_LENGTH.text)
    useDraft.setState({ wantsFocus: false })
  }, [])
  if (!draft) return null
  const { key, comment, saved, failure } = draft
  const isEmpty = comment.text.trim() === ''
  function close(): void {
    field.current?.closest<HTMLElement>('.scroller')?.focus({ preventScroll: true })
    void closeDraft()
  }
  return (
    <>
      <textarea
        ref={field}
        aria-label="Comment"
        placeholder="What should the agent change here?"
        value={comment.text}
        onChange={({ target }) => changeDraft({ text: target.value })}
        onBlur={saveDraft}
        onKeyDown={(event) => {
          const { key: pressed, ctrlKey, metaKey, nativeEvent } = event
          if (nativeEvent.isComposing || (pressed !== 'Escape' && !(pressed === 'Enter' && (ctrlKey || metaKey))))
            return
          event.preventDefault()
          close()
        }}
      />
      <footer>
        <span className={`fill ${failure ? 'failed' : 'muted'}`}>
          {failure ? `Not saved. ${failure}` : 'Saved as you type'}
        </span>
        {(saved || !isEmpty) && (
          <Button onClick={() => deleteComment(key, isEmpty ? (saved ?? comment) : comment)}>Delete</Button>
        )}
        <Button className={isEmpty ? undefined : 'primary'} data-tooltip={CONFIRM_KEYS} onClick={close}>
          {isEmpty && !saved ? 'Cancel' : 'Done'}
        </Button>
      </footer>
    </>
  )
}

interface Props {
  comment: ReviewComment
  /** The comment is not shown below its lines, so it quotes them. */
  isDetached?: boolean
  /** In the dialog of all comments, replaces the label that names the lines. */
  heading?: ReactNode
}

export function CommentCard({ comment, isDetached, heading }: Props): ReactNode {
  const { id, path, quote, text, resolved } = comment
  const key = useOpen(({ info }) => info.key)
  // The dialog of all comments lies over Changes, and only one of the two may show the editor.
  const isInFront = useLayout(({ dialog }) => dialog === 'comments') === Boolean(heading)
  const isEdited = useDraft((draft) => draft?.comment.id === id) && isInFront
  const isWanted = useWantedComment((wanted) => wanted?.id === id)
  const element = useRef<HTMLDivElement>(null)
  useEffect(() => {
    if (!isWanted || heading) return
    element.current?.scrollIntoView({ block: 'center' })
    useWantedComment.setState(null, true)
  }, [isWanted, heading])
  return (
    <div ref={element} className={`comment ${resolved ? 'is-resolved' : ''}`} {...{ role: 'note' }}>
      <div className="comment-title">
        {heading ?? (
          <span className="muted clip">
            {linesLabel(comment)}
            {isDetached && ', not in this diff'}
          </span>
        )}
        {resolved && <span className="badge">resolved</span>}
        <span className="fill" />
        {!isEdited && (
          <span className="on-hover">
            <Button className="link" onClick={() => editComment(key, comment)}>
              Edit
            </Button>
            <Button
              className="link"
              data-tooltip={resolved ? undefined : 'A resolved comment is left out of the prompt'}
              onClick={() => changeReview(key, { comments: [{ ...comment, resolved: resolved ? undefined : true }] })}
            >
              {resolved ? 'Reopen' : 'Resolve'}
            </Button>
            <Button className="link" onClick={() => deleteComment(key, comment)}>
              Delete
            </Button>
          </span>
        )}
      </div>
      {isDetached && quote.length > 0 && <Code text={quote.join('\n')} hint={path} maxLines={QUOTED_LINES} />}
      {isEdited ? <Editor /> : <p>{text}</p>}
    </div>
  )
}
