// Detects whether a process is running an agent, from the lock files that the process holds until it exits.
import { dirname, join } from 'node:path'
import { statOf } from '../../../io/files.ts'
import type { LockLookup } from '../../../io/locks.ts'
import type { BasisRef } from '../records.ts'

/**
 * A file store has a lease file per agent. With a database, only a CLI task has a lock. Returns null if neither exists.
 */
export function hasRunningProcess(
  { agentStore, id, tasks }: Pick<BasisRef, 'agentStore' | 'id' | 'tasks'>,
  isLocked: LockLookup,
): boolean | null {
  const lease = join(dirname(agentStore), 'leases', `x-${Buffer.from(`agent:${id}`).toString('hex')}.lock`)
  const lock = [lease, ...tasks.slice(-1).map((task) => join(task, 'attach.lock'))].find(statOf)
  return lock === undefined ? null : isLocked(lock)
}
