import { dirname } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { messageOf } from '../../../shared/errors.ts'
import type { Problem } from '../../../shared/model.ts'
import type { Side } from '../../../shared/views.ts'
import type { Objection, Snapshot } from '../../files/snapshot.ts'
import type { StoredSource } from '../../files/source.ts'
import type { Verified } from '../../history/history.ts'
import { sha256 } from '../../io/files.ts'
import { type Container, hasObject, readObject } from './container.ts'
import type { Item } from './items.ts'
import type { ZenithRef } from './stores.ts'
import { docIdIn, fileNameOf, hasRootNode, isLocal } from './working-file.ts'

const OBJECTS_PER_BATCH = 200

export function snapshotsOf(ref: ZenithRef, container: Container, items: ReadonlyMap<string, Item>): StoredSource {
  // zenith records the path as it was typed, and the file may have moved since.
  const document = ref.workingFile ?? ref.recordedPath
  const path = fileNameOf(document) ?? 'document.zen'
  return {
    kind: 'stored',
    caveat:
      'zenith records the whole document at each edit, but not the assets and imports that it refers to. ' +
      'A run’s step and a preview show the document that they started from.',
    root: isLocal(document) ? dirname(document) : null,
    usualSide: 'after',
    async at(moment: string, side: Side): Promise<Snapshot | null> {
      const item = items.get(moment)
      const version = (side === 'after' ? item : items.get(item?.node.parent ?? ''))?.snapshot
      if (version === undefined) return null
      const read = async (): Promise<Buffer> => readObject(container, version)
      return {
        whole: true,
        files: [{ path, kind: 'file', version, hashing: 'sha256', origin: 'recorded', mode: null, read }],
      }
    },
    refuseTarget(current: Buffer): Objection | null {
      const docId = docIdIn(current)
      if (docId === ref.id) return null
      // A damaged file is what a restore repairs. It may end in the middle of its doc id.
      if (!hasRootNode(current) && ref.id.startsWith(docId ?? '')) return null
      if (docId !== null) {
        const reason = `The file is another zenith document: its doc id is ${docId}, not ${ref.id}. Move it away, or restore into another folder.`
        return { reason, isCertain: true }
      }
      // A candidate taken before the id was stamped has none, and is still this document.
      const hash = sha256(current)
      if (items.values().some(({ snapshot }) => snapshot === hash)) return null
      return { reason: 'The file has no doc id, so it may be another zenith document.', isCertain: false }
    },
    followUp: (target: string): string[] => ['zenith', 'sync', target],
  }
}

/** Each object is read once. Only those of `revisions` must exist: gc deletes what the other logs name. */
export async function* verifyObjects(
  container: Container,
  revisions: readonly Item[],
  items: readonly Item[],
): AsyncIterable<Verified> {
  const namedBy = new Map<string, Item>()
  for (const item of revisions) {
    if (item.snapshot !== undefined && !namedBy.has(item.snapshot)) namedBy.set(item.snapshot, item)
  }
  for (const item of items) {
    for (const hash of [item.snapshot, item.image]) {
      if (hash !== undefined && !namedBy.has(hash) && hasObject(container, hash)) namedBy.set(hash, item)
    }
  }
  const objects = [...namedBy]
  for (let start = 0; start < objects.length; start += OBJECTS_PER_BATCH) {
    const batch = objects.slice(start, start + OBJECTS_PER_BATCH)
    const problems = batch.flatMap(([hash, item]) => objectProblems(container, hash, item))
    yield { done: start + batch.length, total: objects.length, problems }
    await setImmediate()
  }
}

function objectProblems(container: Container, hash: string, { node, records }: Item): Problem[] {
  try {
    readObject(container, hash)
    return []
  } catch (error) {
    return records.slice(0, 1).map(({ file, line }) => ({ file, line, node: node.id, message: messageOf(error) }))
  }
}
