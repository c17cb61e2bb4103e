// "Find the step that broke this": running a command on the files of a history's steps.
import type { Block } from './model.ts'
import { testRunOf } from './test-runs.ts'

export function isFailedCommand(block: Block): boolean {
  if (block.type !== 'tool' || block.command === undefined || block.declined) return false
  return block.isError || (block.exitCode ?? 0) !== 0 || testRunOf(block)?.passed === false
}

export interface BisectRange {
  /** A step means just after it, and a prompt just before it. By default, the start of the branch. */
  good?: string
  /** By default, the end of the active branch. */
  bad?: string
}

export interface NamedNode {
  node: string
  label: string
}

export interface BisectPlan {
  good: NamedNode
  bad: NamedNode
  /** How many steps between the two may have changed files. */
  steps: number
  /** The command runs about this many times. */
  runs: number
  /** The folders of installed dependencies that are copied into the scratch folder. */
  dependencies: string[]
  warnings: string[]
}

export interface BisectRun extends NamedNode {
  /** `skipped`: the command exited with 125, as for `git bisect run`. */
  verdict: 'good' | 'bad' | 'skipped'
}

export interface BisectProgress {
  doing: string
  fraction: number
  tested: BisectRun[]
}

export interface BisectResult {
  firstBad: string
  lastGood: string
  /** How many times the command ran. */
  runs: number
  tested: BisectRun[]
  /** The label of `firstBad`. */
  label: string
  /** The command already fails just before `firstBad`, so the cause is a change that no step made. */
  isBeforeStep: boolean
  /** The files that differ between the last good state and the first bad one. */
  paths: string[]
  /** The end of what the command printed in the first bad state. */
  output: string
  warnings: string[]
}

export interface BisectRequest {
  /** A step whose command failed. */
  bad: string
  /** By default, the last step at which the same command passed, or else the start. */
  good?: string
  /** By default, the step's last command that failed. */
  command?: string
}

/** What the window offers for a step whose command failed. */
export interface BisectSuggestion extends Required<BisectRange> {
  command: string
  /** The nodes that can be chosen as the good one, oldest first. Each label starts with the node's position. */
  earlier: NamedNode[]
}
