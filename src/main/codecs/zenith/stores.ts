// Lists the documents of a store, and finds those of a working file or folder.
import { basename, join } from 'node:path'
import { Refusal } from '../../../shared/errors.ts'
import type { HistoryRef, Place, Store } from '../codec.ts'
import { confined, isFolder, isWithin, namesIn, sha256, stampOf, statOf } from '../common/files.ts'
import { firstBytes } from '../common/first-bytes.ts'
import { str } from '../common/shape.ts'
import { ENTRIES, type Form, openContainer, readJsonEntry } from './container.ts'
import { formOfFile, isDocId, isDocumentFolder } from './detect.ts'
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

function storeStamp(form: Form, path: string): string {
  return form === 'folder' ? stampOf(...Object.values(ENTRIES).map((entry) => join(path, entry))) : stampOf(path)
}

function stamped(ref: Unstamped, ofStore: string = storeStamp(ref.form, ref.path)): ZenithRef {
  return { ...ref, stamp: `${ofStore}|${ref.workingFile === null ? '' : stampOf(ref.workingFile)}` }
}

function recordedIdentity(form: Form, path: string): { docId: string | null; recordedPath: string | null } {
  try {
    const container = openContainer(form, path)
    const meta = readJsonEntry(container, ENTRIES.meta)
    return { docId: container.docId || str(meta.doc_id) || null, recordedPath: str(meta.path) || null }
  } catch (error) {
    // It is still listed, and says why it cannot be read when it is opened.
    if (error instanceof Refusal) return { docId: null, recordedPath: null }
    throw error
  }
}

function refAt(form: Form, path: string): ZenithRef {
  const ofStore = storeStamp(form, path)
  const { docId, recordedPath } = recordedIdentity(form, path)
  const name = basename(path)
  const unnamed = form === 'folder' ? name : `${form}-${sha256(path).slice(0, 12)}`
  // zenith finds a document by its folder's name, whatever meta.json says.
  const id = form === 'folder' && isDocId(name) ? name : (docId ?? unnamed)
  const workingFile = isLocal(recordedPath) && isZenName(recordedPath) ? recordedPath : null
  return stamped({ source: SOURCE, id, path, form, recordedPath, workingFile }, ofStore)
}

function documentsIn(docs: string, name: string): ZenithRef[] {
  try {
    const path = confined(docs, name)
    return isFolder(path) && (isDocId(name) || isDocumentFolder(path)) ? [refAt('folder', path)] : []
  } catch (error) {
    if (error instanceof Refusal) return []
    throw error
  }
}

export function listDocuments({ path }: Store): ZenithRef[] {
  if (!isFolder(path)) {
    const form = statOf(path) && formOfFile(path)
    return form ? [refAt(form, path)] : []
  }
  return isDocumentFolder(path) ? [refAt('folder', path)] : namesIn(path).flatMap((name) => documentsIn(path, name))
}

export function restampDocument(ref: ZenithRef): ZenithRef | null {
  if (!statOf(ref.path)) return null
  const ofStore = storeStamp(ref.form, ref.path)
  if (ref.stamp.startsWith(`${ofStore}|`)) return stamped(ref, ofStore)
  const fresh = refAt(ref.form, ref.path)
  if (fresh.id !== ref.id) return null
  const wasOpened = ref.workingFile !== null && ref.workingFile !== ref.recordedPath
  return wasOpened ? stamped({ ...fresh, workingFile: ref.workingFile }, ofStore) : fresh
}

/** A .zen file names its history by doc id. A folder has those of its .zen files, and any recorded below it. */
export function lookUpDocuments(store: Store, { path, names }: Place): ZenithRef[] {
  const files = (names ? [...names].map((name) => join(path, name)) : [path]).filter(isZenName)
  if (!names && files.length === 0) return []
  const filesById = Map.groupBy(files, (file) => docIdIn(firstBytes(file, ROOT_NODE_BYTES)))
  return listDocuments(store).flatMap((ref) => {
    const holders = filesById.get(ref.id) ?? []
    const workingFile = holders.find((file) => basename(file) === basename(ref.recordedPath ?? '')) ?? holders[0]
    if (workingFile) return [stamped({ ...ref, workingFile })]
    return names && isLocal(ref.recordedPath) && isWithin(path, ref.recordedPath) ? [ref] : []
  })
}
