// Names the code that makes summaries and search passages, so that a build never trusts the caches of another.
import { createHash } from 'node:crypto'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'

/** The library, and all that it may import. */
const FOLDERS = [
  'main/library',
  'main/codecs',
  'main/findings',
  'main/files',
  'main/secrets',
  'main/history',
  'main/vault',
  'main/storage',
  'main/io',
  'shared',
]
const FOR_TESTS = /\.test\.ts$|\/(testing|fixtures)\//

/**
 * @param {string} root the checkout
 * @returns {string}
 */
export function readingHash(root) {
  const sources = FOLDERS.flatMap((folder) =>
    readdirSync(join(root, 'src', folder), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name).slice(join(root, 'src').length).replaceAll('\\', '/')),
  )
  const paths = sources.filter((path) => !FOR_TESTS.test(path)).map((path) => `src${path}`)
  const hash = createHash('sha256')
  // The lock file has the release's version, and those of the libraries.
  for (const path of ['package-lock.json', ...paths.sort()])
    hash
      .update(`${path}\0`)
      .update(readFileSync(join(root, path)))
      .update('\0')
  return `reading-${hash.digest('hex')}`
}
