// Objects that git itself would never write.
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { deflateSync } from 'node:zlib'
import { folderSource } from '../folder.ts'
import { Repository } from '../repository.ts'

export const sha1 = (bytes) => createHash('sha1').update(bytes).digest()
export const wrap = (type, content) => Buffer.concat([Buffer.from(`${type} ${content.length}\0`), Buffer.from(content)])
export const treeOf = (entries) =>
  Buffer.concat(entries.flatMap(([mode, name, oid]) => [Buffer.from(`${mode} ${name}\0`), Buffer.from(oid, 'hex')]))
export const repositoryIn = (root) => new Repository(root, folderSource(root, 'repo.git'))

export function put(path, bytes) {
  fs.mkdirSync(dirname(path), { recursive: true })
  fs.rmSync(path, { force: true })
  fs.writeFileSync(path, bytes)
}

export function putLoose(root, wrapped, oid = sha1(wrapped).toString('hex')) {
  put(join(root, 'repo.git/objects', oid.slice(0, 2), oid.slice(2)), deflateSync(wrapped, { level: 1 }))
  return oid
}
