// What a rollout's first line says of its thread.
import { unlessRefusedSync } from '../../../shared/errors.ts'
import { stampOf } from '../../io/files.ts'
import { StampCache } from '../../io/stamp-cache.ts'
import { chunksOf, type JsonLine, linesIn, pastStrayLines } from '../../storage/json-lines.ts'
import { type Json, num, obj, str, timeOf } from '../../storage/shape.ts'
import { inflatedStart, isCompressed } from '../../storage/zstd.ts'
import { isBareHeader, textOf } from './content.ts'

const CHUNK_BYTES = 32 * 1024
/** The bare layout (the oldest, see `isBare`) names its working folder in one of its first messages. */
const BARE_LINES = 8

export interface Header {
  /** True if the first line is a valid header. */
  isIntact: boolean
  isBare: boolean
  id?: string
  time: number | null
  cwd: string | null
  /** `parent` is the thread that spawned this one, and `root` is its topmost ancestor. */
  parent?: string
  root?: string
  agentPath?: string
  forkedFrom?: string
  /** The rollout that this one continues, and the position in it that it continues from. */
  base?: { rollout: string; bytes: number; ordinal?: number }
  provider?: string
}

const NO_HEADER: Header = { isIntact: false, isBare: false, time: null, cwd: null }
const headerCache = new StampCache<Header>(50_000)

function* firstLines(path: string): Generator<JsonLine> {
  const start = isCompressed(path) ? inflatedStart(path) : undefined
  if (start?.includes('\n')) yield* linesIn(pastStrayLines(start))
  else
    for (const { bytes } of chunksOf(path, { chunkBytes: CHUNK_BYTES }))
      yield* bytes ? linesIn(pastStrayLines(bytes)) : []
}

/** The bare layout's timestamp is in local time, although it ends in `Z`. */
export const bareTime = ({ timestamp }: Json): number | null => timeOf(str(timestamp)?.replace(/Z$/, ''))

function bareHeader(first: Json, path: string): Header {
  const cwd = firstLines(path)
    .take(BARE_LINES)
    .map(({ value }) => /^<environment_context>[\s\S]*?<cwd>(.*?)<\/cwd>/.exec(textOf(obj(value).content))?.[1])
    .find(Boolean)
  return { isIntact: true, isBare: true, id: str(first.id), time: bareTime(first), cwd: cwd ?? null }
}

function read(path: string): Header {
  const [line] = firstLines(path)
  const first = obj(line?.value)
  if (isBareHeader(first)) return bareHeader(first, path)
  if (first.type !== 'session_meta') return NO_HEADER
  const meta = obj(first.payload)
  const spawn = obj(obj(obj(meta.source).subagent).thread_spawn)
  const base = obj(meta.history_base)
  const id = str(meta.id)
  const rollout = str(base.thread_id)
  const other = (thread: unknown): string | undefined => (thread !== id && str(thread)) || undefined
  return {
    isIntact: true,
    isBare: false,
    id,
    time: timeOf(meta.timestamp) ?? timeOf(first.timestamp),
    cwd: str(meta.cwd) || null,
    parent: other(meta.parent_thread_id) ?? other(spawn.parent_thread_id),
    root: other(meta.session_id),
    agentPath: str(meta.agent_path) ?? str(spawn.agent_path),
    forkedFrom: other(meta.forked_from_id),
    base: rollout
      ? { rollout, bytes: num(base.end_byte_offset) ?? 0, ordinal: num(base.end_ordinal_exclusive) }
      : undefined,
    provider: str(meta.model_provider),
  }
}

/** An unreadable file gives an empty header. The error is reported when the history is opened. */
export function headerOf(path: string): Header {
  return unlessRefusedSync(() => headerCache.get(path, stampOf(path), () => read(path))) ?? NO_HEADER
}
