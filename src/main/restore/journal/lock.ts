import { type Locking, withLock as withFileLock } from '../../storage/sqlite/lock.ts'

export { isLocked } from '../../storage/sqlite/lock.ts'

const ONE_RESTORE: Locking = {
  kind: 'exclusive',
  patienceMs: 30_000,
  whenBusy: 'Another restore is still running. Try again when it has ended.',
}

export function withLock<T>(path: string, act: () => Promise<T>): Promise<T> {
  return withFileLock(path, ONE_RESTORE, act)
}
