import { Refusal } from '../../shared/errors.ts'

/** A record or snapshot that cannot be read is shown as damage. It must not hide the findings that do not need it. */
export async function orElse<T>(work: Promise<T>, fallback: T): Promise<T> {
  try {
    return await work
  } catch (error) {
    if (error instanceof Refusal) return fallback
    throw error
  }
}
