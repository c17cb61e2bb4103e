import { basename, dirname } from 'node:path'
import type { HistoryRef } from '../../history/history.ts'
import { filesAt } from '../../io/files.ts'
import type { HistoryFile } from '../codec.ts'

/** The rollout, and the file that names its project where the folder's name could not. */
export async function filesOf({ path }: HistoryRef): Promise<HistoryFile[]> {
  const files = [basename(path), '.cwd'].flatMap((name) => filesAt(dirname(path), name))
  return files.map((file) => ({ path: file, shared: false }))
}
