// A tool call with its result, and a way to read both again, so that events keep no content in memory.
import { Refusal } from '../../../../shared/errors.ts'
import { blocksIn, textIn } from '../../../history/content.ts'
import { type LineSpan, recordsAt } from '../../../storage/json-lines.ts'
import { type Json, obj, str } from '../../../storage/shape.ts'
import { contentOf } from '../record.ts'

export interface Exchange {
  input: Json
  /** The result's `toolUseResult`. Subagents' results have none. */
  detail: Json
  output: string
  isError: boolean
  /** The version of Claude Code. */
  version: string | undefined
}

export type Reload = () => Exchange

/** The first version whose tools are known to cut no long line, and to leave `!` alone in a command. */
export const CURRENT_VERSION = '2.1.358'

/** Made on first use: it takes 10 ms, which every start would pay. */
let byVersion: Intl.Collator | undefined

export function isOlder(version: string | undefined, than: string): boolean {
  byVersion ??= new Intl.Collator('en', { numeric: true })
  return version !== undefined && byVersion.compare(version, than) < 0
}

export function exchangeOf(input: unknown, result: Json, block: Json): Exchange {
  // `toolUseResult` can be attributed only if the record holds a single result.
  const isAlone = contentOf(result).filter(({ type }) => type === 'tool_result').length === 1
  return {
    input: obj(input),
    detail: obj(isAlone && result.toolUseResult),
    output: textIn(blocksIn(block.content)),
    isError: block.is_error === true,
    version: str(result.version),
  }
}

/** The last exchange that was read again. The events of one call are usually needed in a row. */
let latest: { reload: Reload; exchange: Exchange } | undefined

export function reloader(file: string, id: string, call: LineSpan, result: LineSpan): Reload {
  const reload = (): Exchange => {
    if (latest?.reload === reload) return latest.exchange
    const [called, answered] = recordsAt(file, [call, result]).map(obj) as [Json, Json]
    const use = contentOf(called).find((block) => block.id === id)
    const block = contentOf(answered).find((each) => each.tool_use_id === id)
    if (!use || !block) throw new Refusal('The history has changed on disk since it was read. Open it again.')
    latest = { reload, exchange: exchangeOf(use.input, answered, block) }
    return latest.exchange
  }
  return reload
}
