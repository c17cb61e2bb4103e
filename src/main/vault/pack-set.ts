// Finds an object among many packs.
import { bisect } from '../../shared/bisect.ts'
import { type Pack, type PackEntry, prefixOf } from './pack.ts'

/** A row of the table is `prefix * MOST_PACKS + the pack's position`, which fits in the 53 bits of a double. */
const MOST_PACKS = 2 ** 21
/** Searching this many packs one by one is as fast as the table. */
const FEW_PACKS = 4

export interface PackedObject {
  pack: Pack
  entry: PackEntry
}

/**
 * Searches the packs one by one at first. Once that has cost as much as sorting all their entries would, it builds one
 * table of them. So a few lookups stay cheap, and many do not cost more for each pack that there is.
 */
export class PackSet {
  readonly all: readonly Pack[]
  readonly #entries: number
  #searches = 0
  #table: Float64Array | undefined

  constructor(packs: readonly Pack[]) {
    this.all = packs
    this.#entries = packs.reduce((sum, { count }) => sum + count, 0)
  }

  copiesOf(hash: string): PackedObject[] {
    const prefix = prefixOf(hash)
    const copies: PackedObject[] = []
    for (const pack of this.#candidatesFor(prefix)) {
      const entry = pack.find(hash, prefix)
      if (entry) copies.push({ pack, entry })
    }
    return copies
  }

  #candidatesFor(prefix: number): readonly Pack[] {
    this.#searches += this.all.length
    if (this.all.length <= FEW_PACKS || this.#searches < this.#entries) return this.all
    this.#table ??= this.#buildTable()
    const table = this.#table
    const first = prefix * MOST_PACKS
    const packs: Pack[] = []
    let row = bisect(table.length, (each) => (table[each] as number) >= first)
    for (; (table[row] ?? Infinity) < first + MOST_PACKS; row++)
      packs.push(this.all[(table[row] as number) - first] as Pack)
    return packs
  }

  #buildTable(): Float64Array {
    const table = new Float64Array(this.#entries)
    let row = 0
    for (const [position, pack] of this.all.entries())
      for (let entry = 0; entry < pack.count; entry++) table[row++] = pack.prefixAt(entry) * MOST_PACKS + position
    return table.sort()
  }
}
