export function timed(work: () => unknown): number {
  const started = performance.now()
  work()
  return performance.now() - started
}

export function percentile(values: readonly number[], share: number): number {
  const value = values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1]
  if (value === undefined) throw new Error('Nothing was measured.')
  return value
}

export function median(values: readonly number[]): number {
  return percentile(values, 0.5)
}

export async function repeated<T>(rounds: number, measure: (round: number) => T | Promise<T>): Promise<T[]> {
  const results: T[] = []
  for (let round = 0; round < rounds; round++) results.push(await measure(round))
  return results
}
