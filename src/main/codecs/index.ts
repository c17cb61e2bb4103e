import type { HistoryRef } from '../history/history.ts'
import { basis } from './basis/index.ts'
import { claudeCode } from './claude-code/index.ts'
import type { Codec, RecordSearch } from './codec.ts'
import { codex } from './codex/index.ts'
import { copilot } from './copilot/index.ts'
import { gemini } from './gemini/index.ts'
import { lernie } from './lernie/index.ts'
import { locode } from './locode/index.ts'
import { opencode } from './opencode/index.ts'
import { pi } from './pi/index.ts'
import { zenith } from './zenith/index.ts'

export const CODECS: readonly Codec[] = [
  claudeCode,
  opencode,
  codex,
  gemini,
  copilot,
  pi,
  lernie,
  zenith,
  basis,
  locode,
]

export function codecOf({ source }: { source: string }): Codec {
  const codec = CODECS.find((candidate) => candidate.source === source)
  if (!codec) throw new Error(`Backtrail cannot read histories from ${source}.`)
  return codec
}

export function recordSearchOf(ref: HistoryRef): RecordSearch | undefined {
  const { records } = codecOf(ref)
  return records?.covers?.(ref) === false ? undefined : records
}
