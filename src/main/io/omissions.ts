// A codec passes over what it may not read, so that the rest is still shown. This lets its caller learn what that was.
import { AsyncLocalStorage } from 'node:async_hooks'
import type { Problem } from '../../shared/model.ts'

const collecting = new AsyncLocalStorage<Map<string, Problem>>()

export function noteOmission(file: string, message: string): void {
  collecting.getStore()?.set(file, { file, line: null, message })
}

/** The result of `work`, and each path that it met but could not read, other than missing ones. */
export async function withOmissions<T>(work: () => Promise<T>): Promise<[T, Problem[]]> {
  const omissions = new Map<string, Problem>()
  return [await collecting.run(omissions, work), [...omissions.values()]]
}
