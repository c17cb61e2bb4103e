import { cpSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { sha256 } from '../../src/main/io/files.ts'
import { factsOf, filesIn } from '../../src/main/testing/fixtures.ts'
import { EXAMPLE } from './window.ts'

const dashed = (path) => path.replace(/[^A-Za-z0-9]/g, '-')

export const hashOf = (path) => sha256(readFileSync(path))

/** What the tool itself had on disk at a node, by file. */
export function recordedHashes(fixture, history, node) {
  const { snapshots } = factsOf(fixture).histories.find(({ id }) => id.startsWith(history))
  return Object.fromEntries(snapshots.filter((one) => one.node.startsWith(node)).map((one) => [one.file, one.sha256]))
}

/** The recorded stores speak of projects under /home/dev. This makes a copy speak of `home` instead. */
export function rehome(store, home) {
  for (const path of filesIn(store).filter((path) => /(projects.*\.jsonl|meta\.json)$/.test(path)))
    writeFileSync(path, readFileSync(path, 'utf8').replaceAll('/home/dev', home))
  for (const name of readdirSync(store, { recursive: true }).filter((path) => basename(path).startsWith('-home-dev')))
    renameSync(join(store, name), join(store, dirname(name), basename(name).replace('-home-dev', dashed(home))))
  return store
}

/** The example's sessions as the default store of a user whose home is `home`. */
export function installExampleSessions(home) {
  cpSync(join(EXAMPLE, 'claude-code'), join(home, '.claude'), { recursive: true })
  return rehome(join(home, '.claude'), home)
}
