// The index's terms are trigrams, plus bigrams of non-ASCII text, since a CJK word often has two characters. SQLite's
// own trigram tokenizer has no bigrams, and is several times slower because it processes every repeated trigram.
import { foldingTable } from './case-folding.ts'

const BUCKET_BITS = 18
const MIXER = 0x9e3779b1

const seen = new Uint8Array(1 << BUCKET_BITS)
const names = new Array<string | undefined>(1 << BUCKET_BITS)

const bucketOf = (a: number, b: number, c: number): number =>
  Math.imul(Math.imul((a << 16) | b, MIXER) ^ c, MIXER) >>> (32 - BUCKET_BITS)

/** Returns the distinct terms, hashed. A text that contains a query has all of the query's terms. */
export function gramsOf(texts: readonly string[]): string[] {
  const folding = foldingTable()
  const buckets: number[] = []
  const note = (bucket: number): void => {
    if (seen[bucket] === 0) buckets.push(bucket)
    seen[bucket] = 1
  }
  for (const text of texts) {
    for (let at = 0, a = 0, b = 0; at < text.length; at++) {
      const c = folding[text.charCodeAt(at)] as number
      if (at > 1) note(bucketOf(a, b, c))
      if (at > 0 && (b | c) > 0x7f) note(bucketOf(b, c, 0))
      a = b
      b = c
    }
  }
  return buckets.map((bucket) => {
    seen[bucket] = 0
    names[bucket] ??= bucket.toString(36)
    return names[bucket]
  })
}
