// What every part of the benchmark starts from.
import { execFileSync } from 'node:child_process'
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { isolatedEnv } from '../src/main/testing/environment.ts'
import type { Corpus } from './stores/corpus.ts'
import type { Yardsticks } from './yardsticks.ts'

export const ROOT = join(import.meta.dirname, '..')
export const LAUNCHER = join(ROOT, 'bin/backtrail.js')

export interface Run {
  corpus: Corpus
  yardsticks: Yardsticks
  /** How many times each timing is taken. */
  rounds: number
  scratch: string
  /** The user's own Node, which starts the launcher. */
  node: string
  /** The folder for pictures of the window, if any are wanted. */
  screenshots: string | undefined
  /** The program to compare `usage` with, if any. */
  ccusage: string | undefined
}

/** The corpus is the default Claude Code store of a temporary home. */
export function envOf({ scratch, corpus }: Run): Record<string, string> {
  return { ...isolatedEnv(scratch), CLAUDE_CONFIG_DIR: corpus.folder }
}

export function catalogueOf(run: Run): string {
  return join(envOf(run).BACKTRAIL_HOME as string, 'catalogue')
}

/** So that the next long history opens as for the first time. */
export function forgetGraphs(env: Record<string, string>): void {
  for (const suffix of ['', '-wal', '-shm'])
    rmSync(join(env.BACKTRAIL_HOME as string, 'catalogue', `graphs.sqlite${suffix}`), { force: true })
}

export function backtrail(run: Run, ...args: string[]): string {
  return execFileSync(run.node, [LAUNCHER, ...args], { env: envOf(run), encoding: 'utf8', maxBuffer: 2 ** 28 })
}
