import { createHash } from 'node:crypto'
import { join } from 'node:path'
import { deflateSync } from 'node:zlib'
import { jsonLines, writeInto } from './generated.ts'

const OBJECTS = 500
/** Every so many records, the user undoes a few and goes another way. */
const BRANCH = { every: 7, back: 4 }

export function writeBranchingManifest(folder: string, records: number): void {
  const document = join(folder, 'docs/01KZ3NRPBR07C9AHTDSS17PMNH')
  const hashes = Array.from({ length: OBJECTS }, (_, index) => {
    const content = `zenith version=1 {\n  rect id="box" x=${index} y=0 w=100 h=100\n}\n`
    const hash = createHash('sha256').update(content).digest('hex')
    writeInto(join(document, 'objects', hash.slice(0, 2), hash.slice(2)), deflateSync(content))
    return hash
  })
  const journal = Array.from({ length: records }, (_, seq) => ({
    id: `r${seq}`,
    seq,
    parent: seq > 0 ? `r${seq - (seq % BRANCH.every === 0 ? BRANCH.back : 1)}` : undefined,
    snapshot: hashes[seq % OBJECTS],
    op_kind: 'tx.apply',
    timestamp_ms: Date.UTC(2026, 0, 1) + seq * 5000,
  }))
  writeInto(join(document, 'session/journal.jsonl'), jsonLines(journal))
  writeInto(join(document, 'session/state.json'), JSON.stringify({ head: `r${records - 1}` }))
}
