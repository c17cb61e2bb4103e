// How much two texts share at their start and at their end.

/**
 * The greatest length up to `most` that agrees. The binary search compares whole slices natively, and skips the part
 * that is known to agree.
 */
function agreeingLength(most: number, agrees: (from: number, to: number) => boolean): number {
  let least = 0
  let limit = most
  while (least < limit) {
    const middle = Math.ceil((least + limit) / 2)
    if (agrees(least, middle)) least = middle
    else limit = middle - 1
  }
  return least
}

const fromEnd = (text: string, from: number, to: number): string => text.slice(text.length - to, text.length - from)

export function commonStart(a: string, b: string): number {
  return agreeingLength(Math.min(a.length, b.length), (from, to) => a.slice(from, to) === b.slice(from, to))
}

/** The length of the common suffix, which never extends into the first `start` characters of either text. */
export function commonEnd(a: string, b: string, start: number): number {
  const most = Math.min(a.length, b.length) - start
  return agreeingLength(most, (from, to) => fromEnd(a, from, to) === fromEnd(b, from, to))
}
