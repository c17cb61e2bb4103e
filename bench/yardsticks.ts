// The times that the aims are stated in. They share no code with the product.
import { execFileSync } from 'node:child_process'
import { closeSync, globSync, openSync, readSync } from 'node:fs'
import { join } from 'node:path'
import { ms } from './report.ts'
import type { Corpus } from './stores/corpus.ts'
import { median, repeated, timed } from './timing.ts'

export interface Yardsticks {
  /** `JSON.parse` of every line of the store, on one thread. */
  F: number
  /** The same for its largest history. */
  G: number
  /** `rg -lF` for a rare word. */
  rg: number
}

/** Longer than any line of the corpus. */
const buffer = Buffer.allocUnsafe(8 * 1024 * 1024)

function parseLines(path: string): void {
  const fd = openSync(path, 'r')
  for (let offset = 0; ; ) {
    const bytes = buffer.subarray(0, readSync(fd, buffer, 0, buffer.length, offset))
    let start = 0
    for (let end = bytes.indexOf(10); end >= 0; start = end + 1, end = bytes.indexOf(10, start))
      JSON.parse(bytes.toString('utf8', start, end))
    if (start === 0) break
    offset += start
  }
  closeSync(fd)
}

export async function measureYardsticks({ folder, truth }: Corpus, rounds: number): Promise<Yardsticks> {
  const files = globSync('projects/**/*.jsonl', { cwd: folder }).map((file) => join(folder, file))
  const grep = (): unknown => execFileSync('rg', ['-lF', truth.needles[0].query, join(folder, 'projects')])
  // Nothing is timed against the disk: this brings the store into the page cache.
  grep()
  const timeOf = async (work: () => unknown): Promise<number> => median(await repeated(rounds, () => timed(work)))
  const F = await timeOf(() => files.forEach(parseLines))
  const G = await timeOf(() => parseLines(join(folder, truth.giant.file)))
  const rg = await timeOf(grep)
  console.log(`F is ${ms(F)}, G is ${ms(G)}, and rg -lF takes ${ms(rg)}.`)
  return { F, G, rg }
}
