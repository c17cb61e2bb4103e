import type { SourceInfo } from '../../shared/library.ts'
import { CODECS } from '../codecs/index.ts'

export const SOURCES: SourceInfo[] = CODECS.map(({ source, name, lookedFor }) => ({ source, name, lookedFor }))

export function sourceName(source: string): string {
  return SOURCES.find((candidate) => candidate.source === source)?.name ?? source
}
