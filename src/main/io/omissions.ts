// A codec skips files that it cannot read, so that the rest is still shown. This module reports those files to its
// caller.
import { AsyncLocalStorage } from 'node:async_hooks'
import type { Problem } from '../../shared/model.ts'

const collecting = new AsyncLocalStorage<Map<string, Problem>>()

export function noteOmission(file: string, message: string): void {
  collecting.getStore()?.set(file, { file, line: null, message })
}

/** Returns the result of `work`, and each path that it could not read for a reason other than being missing. */
export async function withOmissions<T>(work: () => Promise<T>): Promise<[T, Problem[]]> {
  const omissions = new Map<string, Problem>()
  return [await collecting.run(omissions, work), [...omissions.values()]]
}
