/** The first index in `0…length` for which `isPast` holds, given that it then holds for all later ones. */
export function bisect(length: number, isPast: (index: number) => boolean): number {
  let low = 0
  let high = length
  while (low < high) {
    const middle = (low + high) >>> 1
    if (isPast(middle)) high = middle
    else low = middle + 1
  }
  return low
}
