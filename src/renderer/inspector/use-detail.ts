// Loads a node's content and its changes and shows them together, so that the pane does not jump as each arrives.

import { useEffect, useState } from 'react'
import { type ChangeList, mayHaveChanges } from '../../shared/changes.ts'
import type { NodeContent, ShownNode } from '../../shared/views.ts'
import { useIsCounted } from '../changes/store.ts'
import { parseAhead } from '../content/use-markdown.ts'
import { useOpen } from '../history/store.ts'
import { useCall } from '../ui/use-call.ts'
import { useCostedRevision } from '../usage/history-cost.ts'

/** If the changes take longer than this, the content is shown without them. */
const LONGEST_WAIT_MS = 150

export interface NodeDetail {
  content: NodeContent
  changes: ChangeList | undefined
}

export function useDetail(node: ShownNode, isWhole: boolean): { detail?: NodeDetail; error?: string } {
  const { key, revision } = useOpen(({ info }) => info)
  const isCounted = useIsCounted()
  const { value: content, error } = useCall('content', [key, node.id, isWhole], useCostedRevision(), parseAhead)
  const wantsChanges = isCounted && mayHaveChanges(node)
  const answer = useCall('changes', wantsChanges ? [key, { of: 'node', node: node.id }] : null, revision)
  const scope = answer.args?.[1]
  const changesMatchContent = scope?.of === 'node' && scope.node === content?.node.id
  const changes = changesMatchContent ? answer.value : undefined

  const [isLate, setLate] = useState(false)
  const [detail, setDetail] = useState<NodeDetail>()
  const isBehind = content !== undefined && content.node.id !== detail?.content.node.id
  useEffect(() => {
    setLate(false)
    const timer = isBehind ? setTimeout(() => setLate(true), LONGEST_WAIT_MS) : undefined
    return () => clearTimeout(timer)
  }, [isBehind])
  const isReady =
    content && (changesMatchContent || !isCounted || !mayHaveChanges(content.node) || (isBehind && isLate))
  if (isReady && (content !== detail?.content || changes !== detail.changes)) setDetail({ content, changes })
  else if (content && detail && !isBehind && content !== detail.content) setDetail({ ...detail, content })
  return { detail: content && detail, error }
}
