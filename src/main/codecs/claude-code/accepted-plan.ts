// A plan that is accepted with "clear context" ends its session with the same records as a refusal: a rejected
// ExitPlanMode call and an interruption. Only the next session tells them apart, by naming this one's transcript.
import { basename, dirname, join } from 'node:path'
import { unlessRefusedSync } from '../../../shared/errors.ts'
import { textIn } from '../../history/content.ts'
import type { Fact } from '../../history/facts.ts'
import { lstatOf, namesIn, stampOf } from '../../io/files.ts'
import { StampCache } from '../../io/stamp-cache.ts'
import { readTailUntil, recordsFrom } from '../../storage/growing-file.ts'
import { type Json, str } from '../../storage/shape.ts'
import { AGENT_FILE, idOf } from './layout.ts'
import { contentOf, identify } from './record.ts'

export const PLAN_REQUEST = 'Implement the following plan:'
const TRANSCRIPT_NAME = /transcript at: [^\n]*?([\w-]+)\.jsonl/g
/** Hooks and checkpoints write a few records before the first prompt. */
const OPENING_RECORDS = 40

export interface AcceptedPlan {
  call: string
  interruption: string
  /** The id of the session that carries out the plan. */
  next: string
}

const planSources = new StampCache<string | null>(50_000)

/** The id of the session whose plan this one starts with, if any. */
export function planSourceOf(path: string): string | null {
  return planSources.get(path, stampOf(path), () => {
    const isPrompt = (record: Json): boolean => identify(record)?.role === 'prompt'
    const prompt = unlessRefusedSync(() => recordsFrom(path).take(OPENING_RECORDS).find(isPrompt))
    const text = textIn(contentOf(prompt ?? {}))
    return (text.startsWith(PLAN_REQUEST) && [...text.matchAll(TRANSCRIPT_NAME)].at(-1)?.[1]) || null
  })
}

/** Returns null if the records end in another way, and undefined if they are too few to tell. */
function rejectedPlanIn(records: Iterable<Json>): Omit<AcceptedPlan, 'next'> | null | undefined {
  const isMessage = (record: Json): boolean => /^(call|prompt|interruption)$/.test(identify(record)?.role ?? '')
  const [last, beforeLast] = [...records].filter(isMessage).reverse()
  if (!last) return undefined
  const identity = identify(last)
  if (identity?.role !== 'interruption') return null
  if (!beforeLast) return undefined
  const call = str(contentOf(beforeLast).find(({ name }) => name === 'ExitPlanMode')?.id)
  return call === undefined ? null : { call, interruption: identity.id }
}

/** Returns null unless the transcript ends with a plan that another session of its folder took over. */
export function acceptedPlanOf(path: string): AcceptedPlan | null {
  const rejected = readTailUntil(path, rejectedPlanIn, (found) => found !== undefined)
  if (!rejected) return null
  const id = idOf(basename(path))
  const next = namesIn(dirname(path)).find((name) => {
    const sibling = join(dirname(path), name)
    return (
      name.endsWith('.jsonl') && !AGENT_FILE.test(name) && lstatOf(sibling)?.isFile() && planSourceOf(sibling) === id
    )
  })
  return next === undefined ? null : { ...rejected, next: idOf(next) }
}

/** Corrects the two facts that make an accepted plan look declined. */
export function withAcceptedPlan(fact: Fact | null, plan: AcceptedPlan | null): Fact | null {
  if (!fact || !plan) return fact
  if (fact.id === plan.interruption) {
    const label = `Plan accepted, and continued in session ${plan.next}`
    return { ...fact, label, parts: [], ending: undefined, traits: { final: true } }
  }
  const accepted = { output: 'The user accepted the plan and cleared the context.', isError: false, declined: false }
  const parts = fact.parts.map((part) =>
    part.type === 'result' && part.id === plan.call ? { ...part, ...accepted } : part,
  )
  return { ...fact, parts }
}
