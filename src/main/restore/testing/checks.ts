import { expect } from 'vitest'

/** Each path holds its old or its new state in full. Only staged files may lie beside them. */
export function expectNothingTorn(now, before, after) {
  const paths = Object.keys({ ...before, ...after, ...now }).filter((path) => !/\.backtrail-\w+-\d+\.tmp$/.test(path))
  expect(paths.filter((path) => now[path] !== before[path] && now[path] !== after[path])).toEqual([])
}

/** Like `toEqual`, but a failure lists the paths rather than megabytes of content. */
export function expectTree(now, expected) {
  expect(Object.keys({ ...now, ...expected }).filter((path) => now[path] !== expected[path])).toEqual([])
}
