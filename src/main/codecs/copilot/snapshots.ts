// The index of the backups that Copilot CLI makes for /rewind.
import { Refusal } from '../../../shared/errors.ts'
import { resolvePath } from '../../history/paths.ts'
import { stampOf } from '../../io/files.ts'
import { StampCache } from '../../io/stamp-cache.ts'
import { readJson } from '../../storage/json.ts'
import { arr, type Json, obj, str, timeOf } from '../../storage/shape.ts'
import { SNAPSHOTS, sideFile } from './stores.ts'

export interface BackedUpFile {
  path: string
  /** The file just before the turn's first call that named it. */
  preimage: Json
  /** The file after the last such call, by its hash alone. */
  postimage: Json
}

export interface TurnSnapshot {
  /** The id of the turn's prompt. */
  prompt: string
  time: number | null
  files: BackedUpFile[]
}

interface Snapshots {
  turns: TurnSnapshot[]
  /** Set, with no turns, where the index exists and cannot be read. */
  damage?: { file: string; message: string }
}

const cache = new StampCache<Snapshots>(4)

export function snapshotsOf(log: string): Snapshots {
  const file = sideFile(log, SNAPSHOTS, 'index.json')
  return file === null ? { turns: [] } : cache.get(file, stampOf(file), () => snapshotsIn(file))
}

function snapshotsIn(file: string): Snapshots {
  try {
    const turns = arr(obj(readJson(file)).snapshots)
      .map(obj)
      .map(({ eventId, timestamp, files }) => ({
        prompt: str(eventId) ?? '',
        time: timeOf(timestamp),
        files: Object.values(obj(files))
          .map(obj)
          .flatMap(({ path, preimage, postimage }) =>
            typeof path === 'string' && path
              ? { path: resolvePath(null, path), preimage: obj(preimage), postimage: obj(postimage) }
              : [],
          ),
      }))
    return { turns }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    return { turns: [], damage: { file, message: error.message } }
  }
}
