// The tokens of a message's model calls.
import type { Usage } from '../../../shared/model.ts'
import { contextSize, joinUsage } from '../../history/tools.ts'
import { isObject, type Json, num, obj, str } from '../../storage/shape.ts'
import type { Message } from './records.ts'

/** From this release on, `output` leaves the reasoning out. */
const REASONING_APART = '1.3.16'

const countOf = (value: unknown): number => Math.max(0, num(value) ?? 0)

function usageOf({ tokens, cost }: Json, info: Json, version: string): Usage {
  const { total, input, output, reasoning, cache } = obj(tokens)
  const usage = {
    input: countOf(input),
    output: countOf(output),
    cacheRead: countOf(obj(cache).read),
    cacheWrite: countOf(obj(cache).write),
  }
  const isOld = /^[01]\./.test(version) && version.localeCompare(REASONING_APART, 'en', { numeric: true }) < 0
  // One session can span both ways of counting, so a total decides where there is one.
  const isIncluded =
    total === undefined ? isOld && !obj(info.time).streamed : total === contextSize(usage) + usage.output
  return {
    ...usage,
    output: usage.output + (isIncluded ? 0 : countOf(reasoning)),
    provider: str(info.providerID),
    recordedCost: num(cost),
  }
}

/** `version` is the release that made the session. A message's own `tokens` repeats only its last step. */
export function spendingOf({ info, parts }: Message, version: string): { usage?: Usage; contextTokens?: number } {
  const usages = parts
    .filter(({ type, tokens }) => type === 'step-finish' && isObject(tokens))
    .map((part) => usageOf(part, info, version))
    .filter((usage) => contextSize(usage) + usage.output > 0)
  const last = usages.at(-1)
  return last ? { usage: joinUsage(usages), contextTokens: contextSize(last) } : {}
}
