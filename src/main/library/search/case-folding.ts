// Case folding that matches a regular expression's `i` flag, so that the index and the matcher never disagree.

let table: Uint16Array | undefined

/** Maps each UTF-16 code unit to the canonical one among its case variants. */
export function foldingTable(): Uint16Array {
  table ??= Uint16Array.from({ length: 0x10000 }, (_, unit) => {
    const upper = String.fromCharCode(unit).toUpperCase()
    const folded = upper.charCodeAt(0)
    return upper.length > 1 || (unit > 0x7f && folded <= 0x7f) ? unit : folded
  })
  return table
}

export function casesOf(char: string): string[] {
  if (char.length > 1) return [char]
  const folding = foldingTable()
  const folded = folding[char.charCodeAt(0)] as number
  const cases: string[] = []
  for (let unit = folding.indexOf(folded); unit >= 0; unit = folding.indexOf(folded, unit + 1))
    cases.push(String.fromCharCode(unit))
  return cases
}
