import { codeOf, messageOf, Refusal } from '../../../shared/errors.ts'

/** Something lies in the way of one file. The plan's other files can be written without it. */
export class Blocked extends Refusal {}

const CAUSES: Record<string, string> = {
  ENOSPC: 'The disk is full',
  EDQUOT: 'The disk quota is used up',
  EROFS: 'The disk is read-only',
  EACCES: 'Permission is denied',
  EPERM: 'Permission is denied',
  ENAMETOOLONG: 'The path is too long',
}

/** A sentence for the user about any failure. */
export function explain(error: unknown): string {
  if (error instanceof Refusal) return error.message
  const cause = CAUSES[codeOf(error) ?? '']
  return cause ? `${cause} (${messageOf(error)}).` : `${messageOf(error)}.`
}

/** Undefined when `act` fails with one of `codes`. */
export function tolerating<T>(codes: readonly string[], act: () => T): T | undefined {
  try {
    return act()
  } catch (error) {
    if (codes.includes(codeOf(error) ?? '')) return undefined
    throw error
  }
}

/** For tidying up, where a second failure must not hide the first. Says whether it worked. */
export function attempt(act: () => void): boolean {
  try {
    act()
    return true
  } catch {
    return false
  }
}

/** Gives a system error the form of a `Refusal`. */
export async function refusing<T>(act: () => T | Promise<T>): Promise<T> {
  try {
    return await act()
  } catch (error) {
    throw codeOf(error) ? new Refusal(explain(error), { cause: error }) : error
  }
}
