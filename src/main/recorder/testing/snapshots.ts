// Reads recorded trees in tests.
import { expect, vi } from 'vitest'
import { decodeFolder } from '../tree.ts'

export function listed(vault, hash, prefix = '') {
  return decodeFolder(vault.objects.read(hash)).flatMap(([name, kind, inner]) => {
    if (kind === 'folder') return listed(vault, inner, `${prefix}${name}/`)
    return [[prefix + name, `${kind}: ${kind.endsWith('left out') ? inner : vault.objects.read(inner)}`]]
  })
}

export async function snapshot({ hook, recorder }) {
  const { scanned, gap } = await hook('prompt')
  expect(gap).toBeUndefined()
  return Object.fromEntries(listed(recorder.vault, scanned.tree))
}

/** Makes the files seem unchanged for a while, so that a scan trusts their times. */
export function later(ms) {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + ms, shouldAdvanceTime: true })
  return { [Symbol.dispose]: () => vi.useRealTimers() }
}
