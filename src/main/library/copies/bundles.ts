// Finds the bundles, or the one kept copy, at a path that the user opened.
import { join } from 'node:path'
import { Refusal } from '../../../shared/errors.ts'
import type { Place } from '../../codecs/codec.ts'
import { bundleRoot, mountOf } from '../../io/mounts.ts'
import { noteOmission } from '../../io/omissions.ts'
import { isBundle } from '../../vault/copies/bundle.ts'
import { type CopyPlace, refsIn } from './copy-refs.ts'

const BUNDLE_EXTENSION = '.backtrail'

async function bundleAt(holder: string): Promise<CopyPlace> {
  const place = { root: bundleRoot(holder), holder, copy: undefined }
  if ((await refsIn(place)).length === 0) throw new Refusal(`The bundle ${holder} contains no readable history.`)
  return place
}

/** Throws a `Refusal` if the path itself is an unreadable bundle. Unreadable bundles in a folder are only reported. */
export async function copiesAt({ path, names }: Place): Promise<CopyPlace[]> {
  const mount = mountOf(path)
  if (mount) return [{ root: mount.root, holder: mount.holder, copy: mount.copy }]
  if (!names) return isBundle(path) || path.endsWith(BUNDLE_EXTENSION) ? [await bundleAt(path)] : []
  const bundles: CopyPlace[] = []
  for (const file of [...names].filter((name) => name.endsWith(BUNDLE_EXTENSION)).map((name) => join(path, name))) {
    try {
      if (isBundle(file)) bundles.push(await bundleAt(file))
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      noteOmission(file, error.message)
    }
  }
  return bundles
}
