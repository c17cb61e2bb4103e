// Lists the documents of a store, and finds those of a working file or folder.

import { basename, join } from 'node:path'
import { Refusal } from '../../../shared/errors.ts'
import type { HistoryRef } from '../../history/history.ts'
import { firstBytes, isFolder, isWithin, namesIn, pathInside, sha256, stampOf, statOf } from '../../io/files.ts'
import { displayPath } from '../../io/mounts.ts'
import { pacer } from '../../io/pacing.ts'
import { str } from '../../storage/shape.ts'
import type { Place, Store } from '../codec.ts'
import { ENTRIES, type Form, openContainer, readJsonEntry } from './container.ts'
import { formOfFile, isDocId, isDocumentFolder } from './detect.ts'
import { readWhenStable, storeStamp } from './stable-read.ts'
import { docIdIn, isLocal, isZenName, ROOT_NODE_BYTES } from './working-file.ts'

export const SOURCE = 'zenith'

export interface ZenithRef extends HistoryRef {
  form: Form
  /** The document's path as it was typed, so often relative. */
  recordedPath: string | null
  /** The file to compare versions with and to restore: the one that was opened, else the recorded one. */
  workingFile: string | null
}

type Unstamped = Omit<ZenithRef, 'stamp'>

function stamped(ref: Unstamped, ofStore: string): ZenithRef {
  return { ...ref, stamp: `${ofStore}|${ref.workingFile === null ? '' : stampOf(ref.workingFile)}` }
}

function storeStampIn({ stamp }: ZenithRef): string {
  return stamp.slice(0, stamp.indexOf('|'))
}

function withWorkingFile(ref: ZenithRef, workingFile: string | null): ZenithRef {
  return stamped({ ...ref, workingFile }, storeStampIn(ref))
}

function recordedIdentity(form: Form, path: string): { docId: string | null; recordedPath: string | null } {
  try {
    const container = openContainer(form, path)
    const meta = readJsonEntry(container, ENTRIES.meta)
    return { docId: container.docId || str(meta.doc_id) || null, recordedPath: str(meta.path) || null }
  } catch (error) {
    // The document is still listed. The error is reported when it is opened.
    if (error instanceof Refusal) return { docId: null, recordedPath: null }
    throw error
  }
}

function refOf(form: Form, path: string, ofStore: string): ZenithRef {
  const { docId, recordedPath } = recordedIdentity(form, path)
  const name = basename(path)
  const unnamed = form === 'folder' ? name : `${form}-${sha256(displayPath(path)).slice(0, 12)}`
  // zenith finds a document by its folder's name, whatever meta.json says.
  const id = form === 'folder' && isDocId(name) ? name : (docId ?? unnamed)
  const workingFile = isLocal(recordedPath) && isZenName(recordedPath) ? recordedPath : null
  return stamped({ source: SOURCE, id, path, form, recordedPath, workingFile }, ofStore)
}

function refAt(form: Form, path: string): Promise<ZenithRef> {
  return readWhenStable(form, path, (ofStore) => refOf(form, path, ofStore))
}

async function documentsIn(docs: string): Promise<ZenithRef[]> {
  const refs: ZenithRef[] = []
  const pace = pacer()
  for (const name of namesIn(docs)) {
    const path = pathInside(docs, name)
    if (path && isFolder(path) && (isDocId(name) || isDocumentFolder(path))) refs.push(await refAt('folder', path))
    await pace()
  }
  return refs
}

export async function listDocuments({ path }: Store): Promise<ZenithRef[]> {
  if (isFolder(path) && !isDocumentFolder(path)) return documentsIn(path)
  const form = isFolder(path) ? 'folder' : statOf(path) && formOfFile(path)
  return form ? [await refAt(form, path)] : []
}

export async function restampDocument(ref: ZenithRef): Promise<ZenithRef | null> {
  if (!statOf(ref.path)) return null
  if (storeStamp(ref.form, ref.path) === storeStampIn(ref)) return withWorkingFile(ref, ref.workingFile)
  const fresh = await refAt(ref.form, ref.path)
  if (fresh.id !== ref.id) return null
  const wasOpened = ref.workingFile !== null && ref.workingFile !== ref.recordedPath
  return wasOpened ? withWorkingFile(fresh, ref.workingFile) : fresh
}

/**
 * Finds the history of a .zen file by its doc id. For a folder, finds those of its .zen files and of any
 * path recorded below it.
 */
export async function lookUpDocuments(store: Store, { path, names }: Place): Promise<ZenithRef[]> {
  const files = (names ? [...names].map((name) => join(path, name)) : [path]).filter(isZenName)
  if (!names && files.length === 0) return []
  const filesById = Map.groupBy(files, (file) => docIdIn(firstBytes(file, ROOT_NODE_BYTES)))
  return (await listDocuments(store)).flatMap((ref) => {
    const holders = filesById.get(ref.id) ?? []
    const workingFile = holders.find((file) => basename(file) === basename(ref.recordedPath ?? '')) ?? holders[0]
    if (workingFile) return [withWorkingFile(ref, workingFile)]
    return names && isLocal(ref.recordedPath) && isWithin(path, ref.recordedPath) ? [ref] : []
  })
}
