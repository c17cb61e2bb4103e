// The tokens of a message's model calls.
import type { Usage } from '../../../shared/model.ts'
import { contextSize, joinUsage } from '../../history/tools.ts'
import { countOf, isObject, type Json, obj, str } from '../../storage/shape.ts'
import type { Message } from './records.ts'

/** From this release on, `output` leaves the reasoning out. */
const REASONING_APART = '1.3.16'
/** OpenCode names a model's priority tier like this. Other vendors' models have `-fast` in their own names. */
const PRIORITY_TIER = /^((?:gpt|claude)-.+)-fast$/

const atLeastZero = (value: unknown): number => Math.max(0, countOf(value) ?? 0)

function usageOf({ tokens, cost }: Json, info: Json, version: string): Usage {
  const { total, input, output, reasoning, cache } = obj(tokens)
  const usage = {
    input: atLeastZero(input),
    output: atLeastZero(output),
    cacheRead: atLeastZero(obj(cache).read),
    cacheWrite: atLeastZero(obj(cache).write),
  }
  const isOld = /^[01]\./.test(version) && version.localeCompare(REASONING_APART, 'en', { numeric: true }) < 0
  // One session can span both ways of counting, so a total decides where there is one. Some releases subtract the
  // cache twice, and the total then includes the negative input.
  const sum = (countOf(input) ?? 0) + usage.cacheRead + usage.cacheWrite + usage.output
  const isIncluded = total === undefined ? isOld && !obj(info.time).streamed : countOf(total) === sum
  const model = PRIORITY_TIER.exec(str(info.modelID) ?? '')?.[1]
  return {
    ...usage,
    ...(model && { model, fast: true }),
    output: usage.output + (isIncluded ? 0 : atLeastZero(reasoning)),
    provider: str(info.providerID),
    recordedCost: countOf(cost),
  }
}

/** `version` is the release that made the session. A message's own `tokens` repeats only its last step, so it counts only where no step is recorded. */
export function spendingOf({ info, parts }: Message, version: string): { usage?: Usage; contextTokens?: number } {
  const steps = parts.filter(({ type, tokens }) => type === 'step-finish' && isObject(tokens))
  const usages = (steps.length > 0 ? steps : [info])
    .map((part) => usageOf(part, info, version))
    .filter((usage) => contextSize(usage) + usage.output > 0)
  const last = usages.at(-1)
  return last ? { usage: joinUsage(usages), contextTokens: contextSize(last) } : {}
}
