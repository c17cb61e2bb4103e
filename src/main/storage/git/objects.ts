// No object is used before it is checked against its hash, wherever it came from.
import { messageOf, Refusal } from '../../../shared/errors.ts'
import { type GitObject, oidOf } from './object.ts'
import { isOid } from './refs.ts'

/** A repository's folder, or a bundle. */
export interface ObjectSource {
  /** Null for an object that is not there. Throws for damage. */
  read(oid: string): Promise<GitObject | null>
}

export class MissingObject extends Refusal {}

export function checkOid(oid: string): void {
  if (!isOid(oid)) throw new Refusal(`${JSON.stringify(oid.slice(0, 80))} is not a git hash.`)
}

export function unreadableObject(oid: string, type: string, error: unknown): Refusal {
  return new Refusal(`The ${type} ${oid} cannot be read: ${messageOf(error).replace(/\.$/, '')}.`, { cause: error })
}

export function verified(object: GitObject | null, oid: string, type: string): Buffer {
  if (!object) throw new MissingObject(`The ${type} ${oid} is missing from the repository.`)
  if (oidOf({ type, content: object.content }) === oid) return object.content
  throw new Refusal(`The ${type} ${oid} does not match its hash.`)
}

/** Throws a `Refusal` that says what is wrong with the object. */
export async function readVerified(source: ObjectSource, oid: string, type: string): Promise<Buffer> {
  checkOid(oid)
  const object = await source.read(oid).catch((error) => {
    throw unreadableObject(oid, type, error)
  })
  return verified(object, oid, type)
}
