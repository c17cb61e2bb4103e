import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { newEngine } from '../testing/engine.ts'
import { scratchFolder } from '../testing/environment.ts'
import { factsOf, fingerprint, fixtureNames, unpack } from '../testing/fixtures.ts'
import { removeWhenClosed } from '../testing/system.ts'
import { answersOf } from './testing/answers.ts'

/** Files that OpenCode's trees hold, and that git ignores at some moment. A bundle has only their names. */
const IGNORED = ['gen/out.js', 'kept.log']

function withoutIgnored(answers) {
  const isKept = (line) => line !== '#' && !IGNORED.some((path) => line.startsWith(`# ${path}: `))
  const sorted = Object.values(answers).sort((a, b) => a.entry.id.localeCompare(b.entry.id))
  return sorted.map(({ files, changes, ...rest }) => ({
    ...rest,
    files: files.filter(([, path]) => !IGNORED.includes(path)),
    changes: Array.isArray(changes) ? changes.map((text) => text.split('\n').filter(isKept)) : changes,
  }))
}

describe.each(fixtureNames())('%s', (name) => {
  test('gives the same answers from the vault and from bundles, once its store has gone', async () => {
    const root = unpack(name)
    const home = scratchFolder()
    const sent = scratchFolder()
    const paths = [join(root, factsOf(name).open ?? '')]
    const engine = newEngine(undefined, undefined, home)
    const before = fingerprint(root)
    const expected = await answersOf(engine, paths)
    const keeping = await engine.keeping()
    expect(await keeping.keep(undefined, paths)).toMatchObject({ kept: Object.keys(expected).length, failures: [] })
    const bundles = []
    for (const { id, parent } of await engine.list(paths)) {
      if (parent && expected[parent]) continue
      bundles.push(join(sent, `${bundles.length}.backtrail`))
      await (await keeping.prepareBundle(id, paths, { withUnchanged: true })).saveAs(bundles.at(-1))
    }
    expect(fingerprint(root)).toEqual(before)
    engine.close()
    await removeWhenClosed(root)

    const later = newEngine(undefined, undefined, home)
    expect(await answersOf(later, undefined)).toEqual(expected)
    expect((await later.list(undefined)).filter(({ kept }) => !kept)).toEqual([])
    expect(withoutIgnored(await answersOf(newEngine(), bundles))).toEqual(withoutIgnored(expected))
  })
})
