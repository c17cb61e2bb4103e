// Single objects for a copy of a history, since a pack also holds those of other histories.
import { join } from 'node:path'
import { deflateSync } from 'node:zlib'
import { Refusal } from '../../../shared/errors.ts'
import { noteOmission } from '../../io/omissions.ts'
import type { Extract } from '../extract.ts'
import { MissingObject } from './objects.ts'
import type { Reached, ShadowObjects } from './shadow.ts'

/** As a loose object of the repository at `gitdir`, a whole path. */
export function looseExtract(
  gitdir: string,
  objects: ShadowObjects,
  { oid, type: expected }: Pick<Reached, 'oid' | 'type'>,
): Extract {
  const path = join(gitdir, 'objects', oid.slice(0, 2), oid.slice(2))
  function make(): Buffer | null {
    try {
      const { type, content } = objects.readAny(oid, expected)
      // The vault compresses better than git does.
      return deflateSync(Buffer.concat([Buffer.from(`${type} ${content.length}\0`), content]), { level: 0 })
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      if (!(error instanceof MissingObject)) noteOmission(path, error.message)
      return null
    }
  }
  return { path, make, stamp: oid, isPrunable: true }
}

/** As `looseExtract`, for an object in a snapshot of the user's project. */
export function snapshotExtract(
  gitdir: string,
  objects: ShadowObjects,
  object: Pick<Reached, 'oid' | 'type'>,
): Extract {
  return { ...looseExtract(gitdir, objects, object), projectBlob: object.type === 'blob' ? object.oid : undefined }
}
