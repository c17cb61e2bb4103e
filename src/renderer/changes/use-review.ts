// The review of the scope that Changes shows: its comments, and which of its files are viewed.
import { useEffect, useRef, useState } from 'react'
import type { ChangeList, Scope } from '../../shared/changes.ts'
import type { FileVersions, ReviewComment, ReviewState } from '../../shared/review.ts'
import { changeReview, useComments } from '../comments/store.ts'
import { useOpen } from '../history/store.ts'
import { showStatus } from '../shell/messages.ts'
import { useCall } from '../ui/use-call.ts'

export interface Review {
  comments: ReviewComment[]
  /** Undefined until it has arrived for this scope. */
  state: ReviewState | undefined
  reviewedUpTo: string | null
  viewed: ReadonlySet<string>
  setViewed(path: string, isOn: boolean): void
  finish(): void
}

const idOf = ({ path, before, after }: FileVersions): string => `${before} ${after} ${path}`

/** `listVersion` identifies the list on screen, so that a file is marked in the version that the user saw. */
export function useReview(
  scope: Scope | undefined,
  list: ChangeList | undefined,
  listVersion: string | undefined,
): Review {
  const key = useOpen(({ info }) => info.key)
  const comments = useComments()
  const [writes, setWrites] = useState(0)
  const places = comments.map(({ id, from, to, text }) => [id, from, to, text === ''])
  const answer = useCall(
    'reviewState',
    scope && list ? [key, scope] : null,
    JSON.stringify([listVersion, writes, places]),
  )
  const state = JSON.stringify(answer.args?.[1]) === JSON.stringify(scope) ? answer.value : undefined
  // A tick shows at once, and is replaced by the saved state when that has caught up.
  const [ticks, setTicks] = useState<ReadonlyMap<string, boolean>>()
  const unsaved = useRef(0)
  useEffect(() => {
    if (!answer.isStale && unsaved.current === 0) setTicks(undefined)
  }, [answer.isStale])
  const files = state?.files ?? []
  const viewed = new Set(files.filter((file) => ticks?.get(idOf(file)) ?? file.isViewed).map(({ path }) => path))

  async function save(change: Parameters<typeof changeReview>[1]): Promise<void> {
    unsaved.current++
    const isSaved = await changeReview(key, change)
    unsaved.current--
    setWrites((count) => count + 1)
    if (isSaved && change.reviewedUpTo)
      showStatus('Review finished. “Since my last review” will show what changes next.')
  }
  function setViewed(path: string, isOn: boolean): void {
    const found = files.find((file) => file.path === path)
    if (!found) return
    const { isViewed: _saved, ...change } = found
    const coversRest = scope?.of === 'history' || scope?.of === 'since'
    const isLast = list?.files.every((file) => file.place === 'harness' || file.path === path || viewed.has(file.path))
    setTicks(new Map(ticks).set(idOf(change), isOn))
    const reviewedUpTo = (isOn && coversRest && isLast && state?.lastCompleteNode) || undefined
    void save({ viewed: { change, isOn }, reviewedUpTo })
  }
  const finish = (): void => void save({ reviewedUpTo: state?.lastCompleteNode ?? undefined })
  return { comments, state, reviewedUpTo: answer.value?.reviewedUpTo ?? null, viewed, setViewed, finish }
}
