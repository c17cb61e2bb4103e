import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { dirname, join, win32 } from 'node:path'
import { expect } from 'vitest'
import { scratchFolder } from '../../testing/environment.ts'

async function writeOut(files) {
  const folder = scratchFolder()
  for (const { path, kind, mode, read } of files) {
    if (kind === 'absent' || win32.isAbsolute(path)) continue
    const target = join(folder, path)
    fs.mkdirSync(dirname(target), { recursive: true })
    if (kind === 'symlink') fs.symlinkSync(await read(), target)
    else fs.writeFileSync(target, await read(), { mode: mode ?? 0o644 })
  }
  return folder
}

function contentsOf(folder) {
  return fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name)
    if (entry.isDirectory()) return contentsOf(path).map(([name, ...rest]) => [`${entry.name}/${name}`, ...rest])
    if (entry.isSymbolicLink()) return [[entry.name, 'link', fs.readlinkSync(path)]]
    return [[entry.name, fs.statSync(path).mode & 0o100 ? 'executable' : 'file', fs.readFileSync(path, 'latin1')]]
  })
}

/** The real git applies `patch` to the files `before`, and must arrive at those `after`. */
export async function expectApplies(patch, before, after) {
  const folder = await writeOut(before)
  if (patch.length > 0) execFileSync('git', ['apply'], { cwd: folder, input: patch, stdio: 'pipe' })
  expect(contentsOf(folder)).toEqual(contentsOf(await writeOut(after)))
}
