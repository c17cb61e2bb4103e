// The tokens of one model call.
import type { Tokens, Usage } from '../../../shared/model.ts'
import { contextSize, sumTokens } from '../../history/tools.ts'
import { arr, type Json, num, obj, str } from '../../storage/shape.ts'

/** The API leaves these iterations out of a call's own counts. */
const COUNTED_APART = new Set<unknown>(['advisor_message', 'compaction'])

/** Some gateways write counts as strings. */
function countOf(value: unknown): number {
  return num(typeof value === 'string' ? Number(value) : value) ?? 0
}

function tokensIn(usage: Json): Tokens {
  return {
    input: countOf(usage.input_tokens),
    output: countOf(usage.output_tokens),
    cacheRead: countOf(usage.cache_read_input_tokens),
    cacheWrite: countOf(usage.cache_creation_input_tokens),
  }
}

/** A call that samples several times lists each as an iteration, and then its own counts can be zero. */
export function spendingOf(message: Json): { usage: Usage; contextTokens?: number } {
  const stated = tokensIn(obj(message.usage))
  const iterations = arr(obj(message.usage).iterations).map(obj)
  if (iterations.length === 0) return { usage: stated }

  const own = iterations.filter(({ type }) => !COUNTED_APART.has(type)).map(tokensIn)
  const apart = iterations.filter(({ type }) => COUNTED_APART.has(type))
  const summed = sumTokens(own)
  const fuller = (count: keyof Tokens): number => Math.max(stated[count], summed[count])
  const main = {
    input: fuller('input'),
    output: fuller('output'),
    cacheRead: fuller('cacheRead'),
    cacheWrite: fuller('cacheWrite'),
  }
  const usage: Usage = sumTokens([main, ...apart.map(tokensIn)])
  const otherModels = apart.flatMap((iteration) => {
    const model = str(iteration.model)
    return model && model !== message.model ? [{ model, ...tokensIn(iteration) }] : []
  })
  if (otherModels.length > 0) usage.otherModels = otherModels
  return { usage, contextTokens: contextSize(own.at(-1) ?? main) || contextSize(main) }
}
