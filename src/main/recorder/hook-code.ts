// A copy of the hook's code in Backtrail's own folder. With it, any recent Node can go on recording after the
// installation has been moved, unmounted, or removed with the Node that held it.
import fs from 'node:fs'
import { join } from 'node:path'
import { firstBytes, namesIn } from '../io/files.ts'
import { TEMPORARY, writeAtomically } from '../vault/disk.ts'

/** The bundles that are not named by their content. Each names the others that it needs, so it changes when they do. */
const ENTRIES = ['worker.js', 'hook.js']
const IMPORT = /(?:from |import\(?) ?"\.\/([\w.-]+\.js)"/g
const MANIFEST = 'package.json'

const copyFolder = (home: string): string => join(home, 'hook-code')
export const copiedHookFile = (home: string): string => join(copyFolder(home), 'hook.js')

/** `bundles` is the folder of this installation's built code. Writes nothing if the copy is current. */
export function copyHookCode(bundles: string, home: string): void {
  const folder = copyFolder(home)
  const isCopied = (name: string): boolean =>
    fs.readFileSync(join(bundles, name)).equals(firstBytes(join(folder, name), Infinity))
  if (ENTRIES.every(isCopied)) return

  const files = new Map<string, string>()
  const needed = new Set(ENTRIES)
  for (const name of needed) {
    const code = fs.readFileSync(join(bundles, name), 'utf8')
    files.set(name, code)
    for (const [, imported = ''] of code.matchAll(IMPORT)) needed.add(imported)
  }
  files.set(MANIFEST, '{ "type": "module" }\n')
  // The entries go last, so that an interrupted copy is made again, and a running hook finds all that it imports.
  for (const [name, code] of [...files].reverse()) writeAtomically(join(folder, name), code, false)
  for (const name of namesIn(folder))
    if (!files.has(name) && !name.startsWith(TEMPORARY)) fs.rmSync(join(folder, name), { force: true })
}
