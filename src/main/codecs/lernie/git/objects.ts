// Where objects are found: loose, in packs, or in a bundle. Each is checked against its hash.
import { createHash } from 'node:crypto'
import { join } from 'node:path'
import { inflateSync } from 'node:zlib'
import { codeOf, messageOf, Refusal } from '../../../../shared/errors.ts'
import { confined, namesIn, readBytes, statOf } from '../../../io/files.ts'
import { inMib, LIMITS } from '../../../io/limits.ts'
import { type GitObject, Pack } from './pack.ts'
import { isOid, parseBundleHeader } from './refs.ts'

/** Null for an object that is not there. */
export type ObjectSource = (oid: string) => Promise<GitObject | null>

export class MissingObject extends Refusal {}

function readLoose(path: string): GitObject {
  const wrapped = inflateSync(readBytes(path), { maxOutputLength: LIMITS.fileBytes })
  return {
    type: wrapped.toString('latin1', 0, wrapped.indexOf(' ')),
    content: wrapped.subarray(wrapped.indexOf(0) + 1),
  }
}

export function folderSource(root: string, gitdir: string): ObjectSource {
  const packs = new Map<string, Pack | Error>()
  const packFile = (name: string): Buffer => readBytes(confined(root, gitdir, 'objects/pack', name))
  const holderOf = (oid: string): Pack | undefined =>
    [...packs.values()].find((pack): pack is Pack => pack instanceof Pack && pack.has(oid))

  // A `git gc` may replace the packs while a history is open.
  const findPacks = (): void => {
    const indexes = namesIn(join(root, gitdir, 'objects/pack')).filter((name) => name.endsWith('.idx'))
    for (const name of packs.keys()) if (!indexes.includes(name)) packs.delete(name)
    for (const name of indexes.filter((index) => !packs.has(index))) {
      try {
        packs.set(name, new Pack(packFile(name), () => packFile(name.replace(/idx$/, 'pack'))))
      } catch (error) {
        packs.set(name, new Error(`the index ${name} is damaged`, { cause: error }))
      }
    }
  }

  return async (oid) => {
    const loose = join(gitdir, 'objects', oid.slice(0, 2), oid.slice(2))
    if (statOf(join(root, loose))) return readLoose(confined(root, loose))
    const known = await holderOf(oid)
      ?.read(oid)
      .catch(() => null)
    if (known) return known
    findPacks()
    const damage = [...packs.values()].find((pack) => pack instanceof Error)
    const holder = holderOf(oid)
    if (!holder && damage) throw damage
    return holder?.read(oid) ?? null
  }
}

export function bundleSource(root: string, name: string): ObjectSource {
  let indexed: Promise<Pack> | undefined
  const index = async (): Promise<Pack> => {
    const bytes = readBytes(confined(root, name))
    const header = parseBundleHeader(bytes)
    if (!header) throw new Error('the bundle has no header')
    return Pack.withoutIndex(bytes.subarray(header.packOffset))
  }
  return async (oid) => {
    indexed ??= index()
    const pack = await indexed
    return pack.has(oid) ? pack.read(oid) : null
  }
}

function causeOf(error: unknown): string {
  if (codeOf(error) === 'ERR_BUFFER_TOO_LARGE') return `it inflates past the limit of ${inMib(LIMITS.fileBytes)}`
  // isomorphic-git wraps the cause in a request to file a bug with it.
  const wrapped = error instanceof Error && 'data' in error && (error.data as { message?: string } | undefined)?.message
  return (wrapped || messageOf(error)).replace(/\.$/, '')
}

/** Throws a `Refusal` that says what is wrong with the object. */
export async function readVerified(source: ObjectSource, oid: string, type: string): Promise<Buffer> {
  if (!isOid(oid)) throw new Refusal(`${JSON.stringify(oid.slice(0, 80))} is not a git hash.`)
  const object = await source(oid).catch((error) => {
    throw new Refusal(`The ${type} ${oid} cannot be read: ${causeOf(error)}.`, { cause: error })
  })
  if (!object) throw new MissingObject(`The ${type} ${oid} is missing from the repository.`)
  const { content } = object
  if (createHash('sha1').update(`${type} ${content.length}\0`).update(content).digest('hex') === oid) return content
  throw new Refusal(`The ${type} ${oid} does not match its hash.`)
}
