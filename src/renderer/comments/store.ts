// The comment that is being typed. It is saved as it is typed, so no way of leaving it loses its text.
import { useMemo } from 'react'
import { create } from 'zustand'
import { messageOf } from '../../shared/errors.ts'
import type { NotesChange } from '../../shared/notes.ts'
import { placeOf, type ReviewComment } from '../../shared/review.ts'
import { call } from '../bridge.ts'
import { useOpenEntry } from '../history/entry.ts'
import { showFailure, showStatus } from '../shell/messages.ts'
import type { Place } from './placing.ts'

const SAVE_MS = 250

interface Draft {
  key: string
  comment: ReviewComment
  /** The comment as it was last saved. */
  saved?: ReviewComment
  failure?: string
  /** False once the editor has taken focus. */
  wantsFocus: boolean
}

export const useDraft = create<Draft | null>(() => null)

/** The comment that the user asked to see, until it has been scrolled to. */
export const useWantedComment = create<Pick<ReviewComment, 'id' | 'path'> | null>(() => null)

let timer: ReturnType<typeof setTimeout> | undefined
let lastSave: Promise<unknown> = Promise.resolve()

function updateDraft(id: string, change: Partial<Draft>): void {
  if (useDraft.getState()?.comment.id === id) useDraft.setState(change)
}

async function saveNow(): Promise<boolean> {
  const draft = useDraft.getState()
  if (!draft || draft.comment === draft.saved || draft.comment.text.trim() === '') return true
  const { key, comment } = draft
  try {
    await call('changeNotes', key, { comments: [comment] })
    updateDraft(comment.id, { saved: comment, failure: undefined })
    return true
  } catch (error) {
    updateDraft(comment.id, { failure: messageOf(error) })
    showFailure(`Your comment on ${placeOf(comment)} is not saved. ${messageOf(error)}`)
    return false
  }
}

/** Saves run one after the other, so that an older text never replaces a newer one. Returns whether it is saved. */
export function saveDraft(): Promise<boolean> {
  clearTimeout(timer)
  timer = undefined
  const saving = lastSave.then(saveNow)
  lastSave = saving
  return saving
}

addEventListener('beforeunload', () => void saveNow())

export function changeDraft(change: Partial<ReviewComment>): void {
  const draft = useDraft.getState()
  if (draft) useDraft.setState({ comment: { ...draft.comment, ...change } })
  timer ??= setTimeout(saveDraft, SAVE_MS)
}

/** Returns whether the change is saved. A failure is shown. */
export async function changeReview(key: string, change: NotesChange): Promise<boolean> {
  try {
    await call('changeNotes', key, change)
    return true
  } catch (error) {
    showFailure(error)
    return false
  }
}

export async function deleteComment(key: string, comment: ReviewComment): Promise<void> {
  if (useDraft.getState()?.comment.id === comment.id) useDraft.setState(null, true)
  await lastSave
  if (comment.text.trim() === '') return
  const undo = { label: 'Undo', run: () => void changeReview(key, { comments: [comment] }) }
  if (await changeReview(key, { removedComment: comment.id })) showStatus('Deleted the comment.', undo)
}

/** Returns false if the text could not be saved. The editor then stays open. */
export async function closeDraft(): Promise<boolean> {
  if (!(await saveDraft())) return false
  const draft = useDraft.getState()
  if (!draft) return true
  const isEmpty = draft.comment.text.trim() === ''
  // More was typed while it was being saved.
  if (!isEmpty && draft.comment !== draft.saved) return closeDraft()
  useDraft.setState(null, true)
  if (isEmpty && draft.saved) await deleteComment(draft.key, draft.saved)
  return true
}

export async function editComment(key: string, comment: ReviewComment): Promise<void> {
  if (await closeDraft()) useDraft.setState({ key, comment, saved: comment, wantsFocus: true }, true)
}

/** With `isExtension`, the comment that is being typed on that file moves to the new lines instead. */
export async function startComment(key: string, path: string, place: Place, isExtension = false): Promise<void> {
  const draft = useDraft.getState()
  if (isExtension && draft?.key === key && draft.comment.path === path) return changeDraft(place)
  const comment = { id: crypto.randomUUID().slice(0, 8), path, ...place, text: '', time: Date.now() }
  if (await closeDraft()) useDraft.setState({ key, comment, wantsFocus: true }, true)
}

/** The open history's comments, with the one that is being typed. The result does not change at each keystroke. */
export function useComments(): ReviewComment[] {
  const { key, comments: saved } = useOpenEntry()
  const draft = useDraft((each) => (each?.key === key ? JSON.stringify({ ...each.comment, text: '' }) : undefined))
  return useMemo(() => {
    const all = new Map(saved?.map((comment) => [comment.id, comment]))
    const typed: ReviewComment | undefined = draft && JSON.parse(draft)
    if (typed) all.set(typed.id, typed)
    return [...all.values()]
  }, [saved, draft])
}
