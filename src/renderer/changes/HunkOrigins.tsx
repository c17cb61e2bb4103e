import type { ReactNode } from 'react'
import type { HunkOrigin } from '../../shared/review.ts'
import { goToStep } from '../history/go-to-step.ts'
import { Button } from '../ui/controls.tsx'
import { anchorBelow, type MenuGroups, openMenu } from '../ui/Menu.tsx'

const LATEST_STEPS = 12

function menuOfOrigins(origins: readonly HunkOrigin[]): MenuGroups {
  return [...Map.groupBy(origins.slice(-LATEST_STEPS), ({ prompt }) => prompt?.node).values()].map((turn) => {
    const prompt = turn[0]?.prompt
    return [
      ...(prompt ? [{ label: `Prompt: ${prompt.label}`, run: () => goToStep(prompt.node) }] : []),
      ...turn.map(({ step }) => ({ label: `Step: ${step.label}`, run: () => goToStep(step.node) })),
    ]
  })
}

/** Names the prompt that led to a hunk, or within one turn its step. A click offers to go to either. */
export function HunkOrigins({ origins, isOfTurn }: { origins: readonly HunkOrigin[]; isOfTurn: boolean }): ReactNode {
  const last = origins.at(-1)
  if (!last) return null
  const named = (origin: HunkOrigin): HunkOrigin['step'] => (isOfTurn ? null : origin.prompt) ?? origin.step
  const others = new Set(origins.map((origin) => named(origin).node)).size - 1
  return (
    <Button
      className="link origin-link"
      aria-haspopup="menu"
      data-tooltip="Go to the prompt or the step that made this change"
      onClick={({ currentTarget }) => openMenu(anchorBelow(currentTarget), menuOfOrigins(origins))}
    >
      <span className="clip">{named(last) === last.step ? last.step.label : `“${named(last).label}”`}</span>
      {others > 0 && `and ${others} more`}
    </Button>
  )
}
