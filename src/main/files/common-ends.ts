// How much two texts share at their start and at their end.

/** The longest length up to `most` that agrees. Halving compares whole runs natively, and none twice over. */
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

/** It does not reach into the first `start` characters of either. */
export function commonEnd(a: string, b: string, start: number): number {
  const most = Math.min(a.length, b.length) - start
  return agreeingLength(most, (from, to) => fromEnd(a, from, to) === fromEnd(b, from, to))
}
