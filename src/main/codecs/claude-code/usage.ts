// The tokens of one model call.

import type { Charge, Tokens, Usage } from '../../../shared/model.ts'
import { contextSize, joinUsage, sumTokens } from '../../history/tools.ts'
import { arr, countOf, type Json, obj, str } from '../../storage/shape.ts'

/** The API leaves these iterations out of a call's own counts. */
const COUNTED_APART = new Set<unknown>(['advisor_message', 'compaction'])

function tokensIn(usage: Json): Tokens {
  return {
    input: countOf(usage.input_tokens) ?? 0,
    output: countOf(usage.output_tokens) ?? 0,
    cacheRead: countOf(usage.cache_read_input_tokens) ?? 0,
    cacheWrite: countOf(usage.cache_creation_input_tokens) ?? 0,
  }
}

/** Adds the pricing details of `usage` and of the whole `call` to the counts. Only non-default details are set. */
function chargeOf(tokens: Tokens, usage: Json, call: Json): Charge {
  const charge: Charge = tokens
  const hour = countOf(obj(usage.cache_creation).ephemeral_1h_input_tokens) ?? 0
  const searches = countOf(obj(usage.server_tool_use).web_search_requests) ?? 0
  if (hour > 0) charge.cacheWriteHour = Math.min(hour, tokens.cacheWrite)
  if (searches > 0) charge.webSearches = searches
  if (call.speed === 'fast') charge.fast = true
  if (call.inference_geo === 'us') charge.region = 'us'
  return charge
}

/** A call that samples several times lists each as an iteration, and then its own counts can be zero. */
export function spendingOf(message: Json): { usage: Usage; contextTokens?: number } {
  const call = obj(message.usage)
  const stated = tokensIn(call)
  const iterations = arr(call.iterations).map(obj)
  if (iterations.length === 0) return { usage: chargeOf(stated, call, call) }

  const own = iterations.filter(({ type }) => !COUNTED_APART.has(type)).map(tokensIn)
  const summed = sumTokens(own)
  const fuller = (count: keyof Tokens): number => Math.max(stated[count], summed[count])
  const tokens = {
    input: fuller('input'),
    output: fuller('output'),
    cacheRead: fuller('cacheRead'),
    cacheWrite: fuller('cacheWrite'),
  }
  const main = chargeOf(tokens, call, call)
  if (own.length > 1) main.summed = true
  const apart = iterations
    .filter(({ type }) => COUNTED_APART.has(type))
    .map((iteration): Charge => {
      const model = str(iteration.model)
      const isOtherModel = model && model !== message.model
      return isOtherModel
        ? { model, ...chargeOf(tokensIn(iteration), iteration, {}) }
        : chargeOf(tokensIn(iteration), iteration, call)
    })
  return {
    usage: joinUsage([main, ...apart]) ?? main,
    contextTokens: contextSize(own.at(-1) ?? main) || contextSize(main),
  }
}

/**
 * Returns Claude Code's own cost totals for a session, subagents included. Empty if it had to guess a model's price.
 */
export function billsIn({ modelUsage, hasUnknownModelCost }: Json): (Charge & { model: string })[] {
  return Object.entries(hasUnknownModelCost === true ? {} : obj(modelUsage)).map(([model, value]) => {
    const used = obj(value)
    return {
      model,
      input: countOf(used.inputTokens) ?? 0,
      output: countOf(used.outputTokens) ?? 0,
      cacheRead: countOf(used.cacheReadInputTokens) ?? 0,
      cacheWrite: countOf(used.cacheCreationInputTokens) ?? 0,
      cacheWriteHour: countOf(used.cacheCreationEphemeral1hInputTokens) ?? 0,
      recordedCost: countOf(used.costUSD) ?? 0,
    }
  })
}
