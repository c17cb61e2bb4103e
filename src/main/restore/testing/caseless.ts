import fs from 'node:fs'
import { join, relative, sep } from 'node:path'
import { onTestFinished } from 'vitest'

const TAKING_A_PATH = ['access', 'chmod', 'lstat', 'mkdir', 'open', 'readdir', 'readlink', 'rmdir', 'stat', 'unlink']

/** Until the test ends, the synchronous calls of `node:fs` ignore case below `root`, as macOS and Windows do. */
export function ignoreCaseIn(root) {
  const real = { ...fs }
  const isFolder = (path) => real.existsSync(path) && real.statSync(path).isDirectory()
  function found(path) {
    if (typeof path !== 'string' || !path.startsWith(root + sep)) return path
    return relative(root, path)
      .split(sep)
      .reduce((folder, name) => {
        const names = isFolder(folder) ? real.readdirSync(folder) : []
        return join(folder, names.find((each) => each.toLowerCase() === name.toLowerCase()) ?? name)
      }, root)
  }
  const calls = TAKING_A_PATH.map((name) => `${name}Sync`)
  for (const call of calls) fs[call] = (path, ...rest) => real[call](found(path), ...rest)
  fs.renameSync = (from, to) => real.renameSync(found(from), found(to))
  onTestFinished(() => {
    for (const call of [...calls, 'renameSync']) fs[call] = real[call]
  })
}
