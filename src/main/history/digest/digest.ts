// What is kept of a whole history for the questions that span the library: what it spent, and which files it changed.
import type { Charge, Tokens, Usage } from '../../../shared/model.ts'
import type { Change } from '../../../shared/views.ts'
import { chargesOf } from '../tools.ts'
import type { Writing } from './writing.ts'

export type Terms = Omit<Charge, keyof Tokens | 'model'>

/**
 * One model call. `call` is the same in every copy of it, and `model` is an index into `Spending.models`. It is a tuple
 * to save space, since a report reads every call in the library.
 */
export type Spent = [
  call: string,
  time: number | null,
  model: number,
  input: number,
  output: number,
  cacheRead: number,
  cacheWrite: number,
  terms?: Terms,
]

export interface Spending {
  models: (string | null)[]
  calls: Spent[]
  /** Some calls may be copies that were given new times. */
  mayBeRetimed?: boolean
  /** By model, what the tool itself says that the history and its children cost, where it says so only in sum. */
  bills?: (Charge & { model: string })[]
}

/** What one step did to one file. */
export interface FileEdit {
  /** The path as snapshots spell it. */
  path: string
  node: string
  /** The same in every copy of the step. */
  call: string
  time: number | null
  change: Change
  label: string
  prompt: { node: string; label: string } | null
  /** A command was meant to change the file, and the record does not show whether it did. */
  unsure?: boolean
  /** The path may be a folder, in which case the edit applies to everything in it. */
  mayBeFolder?: boolean
  inherited?: boolean
  /** The lines that each of its calls wrote, in order. The catalogue gives them only on request. */
  writings?: Writing[]
}

export interface Editing {
  /** The folder that relative paths start from. */
  root: string | null
  /** A folder whose every subfolder is a working copy of `root`. */
  worktrees?: string
  edits: FileEdit[]
}

export interface Digest {
  /** When the history's first own record was written. Of the histories that hold one call, the oldest made it. */
  createdAt: number | null
  spending: Spending
  /** Null where it was not asked for. */
  editing: Editing | null
  /** Plain JSON that comes back in `previous`, to avoid reading the same bytes again. */
  memo?: unknown
}

const NOT_TERMS: ReadonlySet<string> = new Set(['input', 'output', 'cacheRead', 'cacheWrite', 'model'])

function termsOf(charge: Charge): Terms | undefined {
  let terms: Record<string, unknown> | undefined
  for (const name in charge) {
    const term = charge[name as keyof Charge]
    if (term === undefined || NOT_TERMS.has(name)) continue
    terms ??= {}
    terms[name] = term
  }
  return terms
}

/** A row for each call in `usage`. Adds the models that `spending` lacks. */
export function spentOf(
  { models }: Spending,
  call: string,
  time: number | null,
  nodeModel: string | undefined,
  usage: Usage,
): Spent[] {
  return chargesOf(usage).map((charge, part) => {
    const { input, output, cacheRead, cacheWrite, model = nodeModel ?? null } = charge
    const modelIndex = models.includes(model) ? models.indexOf(model) : models.push(model) - 1
    const row: Spent = [part === 0 ? call : `${call}#${part}`, time, modelIndex, input, output, cacheRead, cacheWrite]
    const terms = termsOf(charge)
    if (terms) row.push(terms)
    return row
  })
}
