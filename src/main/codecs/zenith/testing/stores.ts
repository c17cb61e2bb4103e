// Builds small stores for tests.
import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { deflateSync } from 'node:zlib'
import { sha256 } from '../../../io/files.ts'
import { scratchFolder } from '../../../testing/environment.ts'

export const DOC_ID = '01KZ3NRPBR07C9AHTDSS17PMNH'

export const jsonl = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('')

export const objectPath = (hash) => `objects/${hash.slice(0, 2)}/${hash.slice(2)}`

export const objectOf = (text) => ({ [objectPath(sha256(text))]: deflateSync(text) })

export const revision = (id, parent, text, more = {}) => ({ id, seq: 0, parent, snapshot: sha256(text), ...more })

/** Writes a document's folder from its entries, and returns it. */
export function documentOf(entries) {
  const folder = join(scratchFolder(), 'docs', DOC_ID)
  mkdirSync(folder, { recursive: true })
  for (const [entry, content] of Object.entries(entries)) {
    mkdirSync(dirname(join(folder, entry)), { recursive: true })
    writeFileSync(join(folder, entry), content)
  }
  return folder
}

function sized(bytes, width) {
  const size = Buffer.alloc(width)
  size.writeUInt32LE(bytes.length)
  return Buffer.concat([size, bytes])
}

export function bundlePayload(docId, entries) {
  const count = Buffer.alloc(4)
  count.writeUInt32LE(entries.length)
  const parts = entries.flatMap(([path, content]) => [sized(Buffer.from(path), 4), sized(Buffer.from(content), 8)])
  return Buffer.concat([sized(Buffer.from(docId), 4), count, ...parts])
}

export const bundleOf = (payload) => Buffer.concat([Buffer.from('ZNBDL1\0\0'), deflateSync(payload, { level: 1 })])
