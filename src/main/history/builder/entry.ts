// An entry is the compact form of a fact: everything that the graph needs, without the text.

import { diagnosticsOf, toolFailed } from '../../../shared/diagnostics.ts'
import type { TestRun, ToolBlock, Usage } from '../../../shared/model.ts'
import { testRunOf } from '../../../shared/test-runs.ts'
import { sha256 } from '../../io/files.ts'
import type { Action, Call, Ending, Fact, FactKind, Part, Result, Traits } from '../facts.ts'
import { oneLine } from '../labels.ts'
import { labelled } from '../message-labels.ts'

const NO_TRAITS: Traits = Object.freeze({})

export interface LightCall {
  id: string
  name: string
  label: string
  isCommand: boolean
  mayCommit: boolean
  paths: string[] | undefined
  taskHash: string | undefined
}

export interface LightResult
  extends Pick<Result, 'id' | 'isError' | 'declined' | 'isCut' | 'exitCode' | 'children' | 'paths' | 'span'> {
  hasStderr: boolean
  tests?: TestRun
  /** True if the result's call was found, so that the two are shown together. */
  isPaired: boolean
}

export interface LightAction extends Pick<Action, 'id' | 'isNested' | 'label' | 'paths' | 'children'> {
  state: 'ok' | 'failed' | 'declined'
  mayCommit: boolean
  tests?: TestRun
  /** True if the action's call was found, so that the two are shown together. */
  isPaired: boolean
}

export interface BuilderEntry {
  /** The fact's index, in the order in which the facts were added. */
  index: number
  id: string
  key: string | null
  parent: Fact['parent']
  kind: FactKind
  traits: Traits
  time: number | null
  label: string
  /** True if the fact has an error, a warning or stderr outside its tool results. */
  hasDiagnostics: boolean
  /** A note with nothing to show, which a body need not read again. */
  isBlank?: boolean
  model?: string
  callId?: string
  request?: string
  stopReason?: string
  startedAt?: number
  usage?: Usage
  contextTokens?: number
  wholeTurn?: boolean
  paths?: string[]
  calls?: LightCall[]
  results?: LightResult[]
  /** A fact has at most one action. */
  action?: LightAction
  aliases?: string[]
  ending?: Ending
  /** Set for a prompt or an event that another record may repeat. */
  textHash?: string
}

export const isCall = (part: Part): part is Call => part.type === 'call'
export const isResult = (part: Part): part is Result => part.type === 'result'
export const isAction = (part: Part): part is Action => part.type === 'action'

export function asks({ kind, traits }: Pick<Fact, 'kind' | 'traits'>): boolean {
  return traits?.asks ?? (kind === 'prompt' || kind === 'results')
}

function mayCommit({ command }: ToolBlock): boolean {
  return command?.includes('git') === true && /\b(commit|merge|cherry-pick|revert|rebase)\b/.test(command)
}

function lightCall({ block, label, paths, task }: Call): LightCall {
  const taskHash = task === undefined ? undefined : sha256(task)
  const isCommand = block.command !== undefined
  return { id: block.id, name: block.name, label, isCommand, mayCommit: mayCommit(block), paths, taskHash }
}

function lightResult({ id, isError, declined, isCut, exitCode, children, paths, span, stderr }: Result): LightResult {
  return { id, isError, declined, isCut, exitCode, children, paths, span, hasStderr: Boolean(stderr), isPaired: false }
}

function lightAction({ id, isNested, label, paths, children, block }: Action): LightAction {
  const state = block.declined ? 'declined' : toolFailed(block) ? 'failed' : 'ok'
  return {
    id,
    isNested,
    label: isNested ? label : '',
    paths,
    children,
    state,
    mayCommit: mayCommit(block),
    tests: testRunOf(block),
    isPaired: false,
  }
}

function isDiagnostic(part: Part): boolean {
  return (part.type === 'note' || part.type === 'log') && diagnosticsOf({ blocks: [part] }).length > 0
}

function textOf({ parts }: Fact): string {
  return parts.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n')
}

/**
 * Each parsed record has its own copy of a string. Reusing the previous reply's lets that copy be garbage-collected.
 */
function reuseIfEqual(text: string | undefined, earlier: string | undefined): string | undefined {
  return text === earlier ? earlier : text
}

export function entryOf(fact: Fact, index: number, lastReply: BuilderEntry | undefined): BuilderEntry {
  const { id, key = id, parent, time, parts } = fact
  const { kind, label, traits = NO_TRAITS } = labelled(fact)
  const hasDiagnostics = parts.some(isDiagnostic)
  const entry: BuilderEntry =
    fact.kind === 'reply'
      ? {
          index,
          id,
          key,
          parent,
          kind,
          traits,
          time,
          label,
          hasDiagnostics,
          model: reuseIfEqual(fact.model, lastReply?.model),
          callId: reuseIfEqual(fact.callId, lastReply?.callId),
          request: reuseIfEqual(fact.request, lastReply?.request),
          stopReason: fact.stopReason,
          usage: fact.usage,
        }
      : {
          index,
          id,
          key,
          parent,
          kind,
          traits,
          time,
          label,
          hasDiagnostics,
          isBlank: kind === 'note' && parts.length === 0,
        }
  if (parts.some(isCall)) entry.calls = parts.filter(isCall).map(lightCall)
  if (parts.some(isResult)) entry.results = parts.filter(isResult).map(lightResult)
  const action = parts.find(isAction)
  if (action) entry.action = lightAction(action)
  if (fact.kind === 'reply' && fact.contextTokens !== undefined) entry.contextTokens = fact.contextTokens
  if (fact.kind === 'reply' && fact.paths?.length) entry.paths = fact.paths
  if (fact.kind === 'reply' && fact.startedAt !== undefined) entry.startedAt = fact.startedAt
  if (fact.kind !== 'reply' && fact.usage) entry.usage = fact.usage
  if (fact.kind === 'usage') entry.wholeTurn = fact.wholeTurn
  if (fact.kind !== 'reply' && fact.model) entry.model = fact.model
  if (fact.aliases?.length) entry.aliases = fact.aliases
  if (fact.ending) entry.ending = { ...fact.ending, message: oneLine(fact.ending.message ?? '') }
  if (fact.kind === 'prompt' && (traits.aside || traits.inline)) entry.textHash = sha256(textOf(fact))
  if (fact.kind === 'event' && traits.aside) entry.textHash = sha256(fact.label + textOf(fact))
  return entry
}
