// Joins a tool call with its result for a body, and reduces both to a state for a node.
import { toolFailed } from '../../shared/diagnostics.ts'
import type { TestRun, ToolBlock } from '../../shared/model.ts'
import type { Action, Result } from './facts.ts'
import { toolBlock } from './tools.ts'

/** What a node needs to know of a call. */
export interface CallState {
  name: string
  label: string
  start: number | null
  end: number | null
  /** `pending` means that the call has not begun or is still running, so its missing result is not an interruption. */
  state: 'ok' | 'failed' | 'declined' | 'unanswered' | 'pending'
  hasStderr?: boolean
  mayCommit?: boolean
  tests?: TestRun
  /** True if the call changes files when it succeeds, even if `paths` does not list them. */
  edits?: boolean
  paths?: readonly string[]
  /** Files that the call did change, even if it failed afterwards. */
  changed?: readonly string[]
  children?: readonly string[]
}

type ResultStatus = Pick<Result, 'isError' | 'declined' | 'exitCode'>

function exitCodeOf({ exitCode }: ResultStatus, tool: string): number | undefined {
  if (typeof exitCode !== 'object') return exitCode
  return Object.hasOwn(exitCode, tool) ? exitCode[tool] : undefined
}

export function stateOf(result: ResultStatus | undefined, tool: string): CallState['state'] {
  if (!result) return 'unanswered'
  if (result.declined) return 'declined'
  return toolFailed({ isError: result.isError, exitCode: exitCodeOf(result, tool) }) ? 'failed' : 'ok'
}

/** A result whose call is not recorded is shown as a call without input. */
export function withResult(call: ToolBlock | undefined, result: Result): ToolBlock {
  const { isError, declined, stderr, images } = result
  const block = call ?? toolBlock(result.id, 'Result', null)
  const exitCode = exitCodeOf(result, block.name)
  const path = block.edits?.[0]?.path
  const edits = path === undefined ? undefined : result.overwrote?.()?.map((edit) => ({ path, ...edit }))
  return {
    ...block,
    ...(edits && { edits }),
    output: result.whole?.() || result.output,
    isError,
    ...(declined && { declined }),
    ...(exitCode !== undefined && { exitCode }),
    ...(stderr && { stderr }),
    ...(images?.length && { images }),
  }
}

/** Returns a call's blocks: the call, completed by any fuller record of it, then each thing that it ran as a script. */
export function withActions(call: ToolBlock, actions: readonly Action[]): ToolBlock[] {
  let own = call
  for (const { block, isNested } of actions) {
    if (isNested) continue
    const { output, exitCode, declined, edits = own.edits } = block
    own = {
      ...own,
      output: output || own.output,
      isError: own.isError || block.isError,
      ...(exitCode !== undefined && { exitCode }),
      ...(declined && { declined }),
      ...(edits && { edits }),
    }
  }
  const nested = actions.flatMap(({ block, isNested }) => (isNested ? block : []))
  const isRedundant = nested.length > 0 && own.output !== null && !own.isError && !own.images?.length && !own.child
  return [isRedundant ? { ...own, folded: true } : own, ...nested]
}

/** For each of `calls`, its result if it has one. Ids can repeat, and each result answers only one call. */
export function pairResults<R extends { id: string }>(
  calls: readonly { id: string }[],
  results: readonly R[],
): (R | undefined)[] {
  const byId = Map.groupBy(results, ({ id }) => id)
  return calls.map(({ id }) => byId.get(id)?.shift())
}
