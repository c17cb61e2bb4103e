/** An expected failure, with a message written for the user. Commands exit 1 on it. */
export class Refusal extends Error {}

/** Returns undefined if `work` throws a `Refusal`, as for an unreadable file. Any other error is a fault, and is thrown. */
export function unlessRefusedSync<T>(work: () => T): T | undefined {
  try {
    return work()
  } catch (error) {
    if (error instanceof Refusal) return undefined
    throw error
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error ? String(error.code) : undefined
}

/** Null if the work is refused, as when a record or an object is missing or damaged. Any other error is thrown. */
export async function unlessRefused<T>(work: Promise<T>): Promise<T | null> {
  try {
    return await work
  } catch (error) {
    if (error instanceof Refusal) return null
    throw error
  }
}
