import { execFileSync } from 'node:child_process'
import { readFileSync, statSync, truncateSync } from 'node:fs'
import { join } from 'node:path'
import type { Tokens } from '../../src/shared/model.ts'
import { mb } from '../report.ts'
import { generated } from './generated.ts'

export interface Needle {
  query: string
  part?: string
  hits: { uuid: string }[]
}

/** What make-corpus.mjs knows of the store that it wrote. */
export interface Truth {
  sessions: number
  subagents: number
  bytes: number
  tokens: Tokens
  giant: {
    id: string
    file: string
    cwd: string
    bytes: number
    firstPrompt: string
    lastAnswer: string
    tokens: Tokens
  }
  needles: [Needle, ...Needle[]]
}

export interface Corpus {
  folder: string
  /** Its size in gigabytes. */
  scale: number
  truth: Truth
}

/** Takes back the lines that a run added to the large history. */
export function removeAppended({ folder, truth: { giant } }: Corpus): void {
  const path = join(folder, giant.file)
  if (statSync(path).size > giant.bytes) truncateSync(path, giant.bytes)
}

export function corpusIn(stores: string, scale: number): Corpus {
  const sizes = ['--mb', String(1000 * scale), '--giant-mb', String(200 * scale)]
  const folder = generated(stores, `claude-${scale}-gb`, scale * 1.2e9, (out) =>
    execFileSync(process.execPath, [join(import.meta.dirname, 'make-corpus.mjs'), out, ...sizes]),
  )
  const truth: Truth = JSON.parse(readFileSync(join(folder, 'truth.json'), 'utf8'))
  const histories = (truth.sessions + truth.subagents).toLocaleString('en-US')
  console.log(`The store: ${mb(truth.bytes)} in ${histories} histories, the largest of ${mb(truth.giant.bytes)}.`)
  const corpus = { folder, scale, truth }
  removeAppended(corpus)
  return corpus
}
