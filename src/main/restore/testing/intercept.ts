import fs from 'node:fs'

/** The calls after which the disk may differ. */
export const isWrite = (name, args) =>
  /^(write|fsync|rename|unlink|mkdir|rmdir|symlink|f?chmod|fchown)/.test(name) ||
  (name === 'openSync' && args[1] === 'wx')

/** Runs `before(name, args)` ahead of every synchronous call of `node:fs` during `act`. It may throw. */
export async function intercepting(before, act) {
  const originals = Object.entries(fs).filter(([name]) => name.endsWith('Sync'))
  let nested = false
  const wrap =
    (name, original) =>
    (...args) => {
      if (nested) return original(...args)
      nested = true
      try {
        before(name, args)
        return original(...args)
      } finally {
        nested = false
      }
    }
  for (const [name, original] of originals) {
    if (!original) continue
    fs[name] = wrap(name, original)
    if (original.native) fs[name].native = wrap(name, original.native)
  }
  try {
    return await act()
  } finally {
    Object.assign(fs, Object.fromEntries(originals))
  }
}

export const systemError = (code) => Object.assign(new Error(`${code}: injected`), { code })

/** Fails the `nth` rename of a staged file, which leaves the restore unfinished. */
export function stoppingAtSwap(nth, act) {
  let swaps = 0
  return intercepting((name, [from]) => {
    if (name === 'renameSync' && from.includes('.backtrail-') && ++swaps === nth) throw systemError('EIO')
  }, act)
}
