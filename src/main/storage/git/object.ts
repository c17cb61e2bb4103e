import { createHash } from 'node:crypto'

export const HASH_BYTES = 20

export interface GitObject {
  type: string
  content: Buffer
}

export function oidOf({ type, content }: GitObject): string {
  return createHash('sha1').update(`${type} ${content.length}\0`).update(content).digest('hex')
}
