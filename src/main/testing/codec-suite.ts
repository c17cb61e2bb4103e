// What every codec must do. codecs/suite.test.ts runs it on each.

import {
  appendFileSync,
  chmodSync,
  cpSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { basename, dirname, join, relative } from 'node:path'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { diagnosticsOf } from '../../shared/diagnostics.ts'
import { Refusal } from '../../shared/errors.ts'
import { flatten, nest } from '../../shared/nesting.ts'
import { sumTokens } from '../history/tools.ts'
import { isWithin, sha256 } from '../io/files.ts'
import { changeSetOf } from '../review/changes/change-set.ts'
import { isHarness } from '../review/files/pair-notes.ts'
import { newEngine } from './engine.ts'
import { scratchFolder } from './environment.ts'
import { factsOf, filesIn, fingerprint, fixtureNames, refsIn, unpack } from './fixtures.ts'
import { filesOf, snapshotOf } from './states.ts'
import { slashed } from './system.ts'

/** `BACKTRAIL_TEST_DEPTH=100` makes every property test a hundred times longer, with a new seed. */
export function propertyRuns(quick) {
  const depth = Number(process.env.BACKTRAIL_TEST_DEPTH ?? 1)
  return { numRuns: quick * depth, ...(depth === 1 && { seed: 1 }) }
}

export const stringsIn = (value) =>
  typeof value === 'string'
    ? [value]
    : value && typeof value === 'object'
      ? Object.values(value).flatMap(stringsIn)
      : []

/** Reads all that the window could show of a history, and checks the model's invariants on the way. */
export async function readWhole(codec, ref) {
  const { summary } = await codec.summarize(ref)
  const history = await codec.open(ref)
  const { graph } = history
  const seen = new Set()
  const bodies = []
  for (const node of graph.nodes) {
    expect(seen.has(node.id), `${node.id} repeats`).toBe(false)
    expect(node.parent === null || seen.has(node.parent), `${node.id} comes before its parent`).toBe(true)
    seen.add(node.id)
    bodies.push(await history.body(node.id))
    await history.raw(node.id)
  }
  for (const id of [graph.head, graph.stop?.node ?? null]) expect(id === null || seen.has(id)).toBe(true)
  const problems = [...graph.problems]
  for await (const batch of history.verify?.() ?? []) problems.push(...batch.problems)
  return { summary, history, graph, bodies, problems }
}

/**
 * Checks that each step with usage has a unique call id, and that the usage adds up to the total unless a notice says
 * otherwise.
 */
function expectSpending({ nodes, tokens, notices, problems }) {
  const spenders = nodes.filter(({ kind, usage }) => kind === 'step' && usage)
  const callIds = spenders.map(({ callId }) => callId)
  expect(callIds).toEqual([...new Set(callIds)].filter(Boolean))
  if (problems.length === 0) expect(spenders.filter(({ model }) => !model)).toEqual([])
  expect(nodes.filter(({ paths, edits }) => paths && !edits)).toEqual([])
  if (notices.some((notice) => notice.includes('tokens include'))) return
  expect(sumTokens(nodes.flatMap(({ usage }) => usage ?? []))).toEqual(tokens ?? sumTokens([]))
}

/**
 * Checks a store against its fixture's facts. Returns the nodes of every history, for comparing copies of the store.
 */
async function expectFacts(codec, path, name) {
  const nodes = []
  const { histories } = factsOf(name)
  const refs = await refsIn(codec, path)
  expect(refs).toHaveLength(histories.length)
  for (const facts of histories) {
    const ref = refs.find(({ id }) => id === (facts.id ?? id))
    const { summary, history, graph, bodies, problems } = await readWhole(codec, ref)
    nodes.push(graph.nodes)
    const { contains = [], absent = [], edges = [], snapshots = [], damaged, ...rest } = facts
    const { usage: _usage, cost: _cost, changes, ...fields } = rest
    expect({ ...graph, ...summary, nodes: undefined }).toMatchObject(fields)
    expect(graph.status).toBe(summary.status)
    expect(graph.stop !== null).toBe(['failed', 'interrupted'].includes(graph.status))
    if (damaged !== undefined) expect(problems.length > 0, JSON.stringify(problems)).toBe(damaged)
    expect(graph.nodes.map((node) => Boolean(node.hasDiagnostics))).toEqual(
      bodies.map((b) => diagnosticsOf(b).length > 0),
    )
    expectSpending(graph)

    const shown = stringsIn([summary, graph, bodies]).join('\n')
    for (const part of contains) expect(shown.includes(part), `${ref.id} shows ${part}`).toBe(true)
    for (const part of absent)
      expect(
        graph.nodes.filter(({ label }) => label.includes(part)),
        `labels with ${part}`,
      ).toEqual([])

    const find = (id) => graph.nodes.find((n) => n.id === id) ?? graph.nodes.find((n) => n.aliases.includes(id))
    for (const [child, ancestor] of edges) {
      let node = find(child)
      while (node && node !== find(ancestor)) node = find(node.parent)
      expect(node, `${child} descends from ${ancestor}`).toBeDefined()
    }
    for (const { node, file, sha256: hash } of snapshots) {
      const { files } = await snapshotOf(history, node)
      const found = files.find(({ path }) => !file || path === file || `${history.fileSource.root}/${path}` === file)
      expect(sha256(await found.read()), `${file} at ${node}`).toBe(hash)
    }
    if (changes) {
      const pairs = (await changeSetOf(await filesOf(history), { of: 'history' })).pairs.filter(
        (pair) => !isHarness(pair),
      )
      expect(Object.fromEntries(pairs.map(({ path, change, from }) => [path, from ? 'renamed' : change]))).toEqual(
        changes,
      )
    }
  }
  return nodes
}

const rewrite = (change) => (root, textFiles) => {
  for (const path of textFiles) writeFileSync(path, change(readFileSync(path, 'latin1')), 'latin1')
  return root
}

const SAVED_AS = {
  'a BOM': rewrite((text) => text && `\xef\xbb\xbf${text}`),
  CRLF: rewrite((text) => text.replace(/\r?\n/g, '\r\n')),
  'blank lines': rewrite((text) => text && `\n${text.replaceAll('\n', '\n \n')}`),
  // Only `.jsonl`: lernie itself does not count the last line of a `response.json` until its newline is there.
  'no final newline': (root, textFiles) =>
    rewrite((text) => text.replace(/}\n$/, '}'))(
      root,
      textFiles.filter((path) => path.endsWith('.jsonl')),
    ),
  'a copy by way of Windows'(root) {
    const copy = join(scratchFolder(), basename(root))
    // As a zip file leaves it: without its empty folders, modes or times.
    for (const path of filesIn(root)) {
      const target = join(copy, relative(root, path))
      mkdirSync(dirname(target), { recursive: true })
      writeFileSync(target, readFileSync(path))
      writeFileSync(`${target}:Zone.Identifier`, '[ZoneTransfer]\r\n')
      for (const name of ['Thumbs.db', 'desktop.ini']) writeFileSync(join(dirname(target), name), '\0')
    }
    return copy
  },
  'a copy by way of macOS'(root) {
    for (const path of filesIn(root)) {
      writeFileSync(join(dirname(path), `._${basename(path)}`), '\0\x05\x16\x07')
      appendFileSync(join(dirname(path), '.DS_Store'), '\0')
    }
    return root
  },
  'spaces and accents in its path'(root) {
    const moved = join(dirname(root), 'Copie de café (2)'.normalize('NFD'))
    renameSync(root, moved)
    return moved
  },
  'a symlink to it'(root) {
    const link = join(scratchFolder(), 'link')
    symlinkSync(root, link)
    return link
  },
}

const byLine = (change) => (bytes, a, b) => {
  const lines = bytes.toString('latin1').split('\n')
  return Buffer.from(change(lines, a % lines.length, b % lines.length).join('\n'), 'latin1')
}

const DAMAGE = {
  cut: (bytes, at) => bytes.subarray(0, at % (bytes.length + 1)),
  flip: (bytes, at, bit) => bytes.map((byte, index) => (index === at % bytes.length ? byte ^ (1 << (bit % 8)) : byte)),
  drop: byLine((lines, a) => lines.toSpliced(a, 1)),
  repeat: byLine((lines, a, b) => lines.toSpliced(a, 0, lines[b])),
  swap: byLine((lines, a, b) => lines.with(a, lines[b]).with(b, lines[a])),
  reshape: byLine((lines, a, b) => {
    const keys = [...lines[a].matchAll(/"\w+":/g)]
    const key = keys[b % keys.length]
    const odd = ['null', '7', '"text"', '[]', '[null]', '{}', 'true'][(a + b) % 7]
    return key
      ? lines.with(
          a,
          `${lines[a].slice(0, key.index)}${key[0]}${odd},"was":${lines[a].slice(key.index + key[0].length)}`,
        )
      : lines
  }),
}

/** A `Refusal` is an acceptable result. Any other error is a crash. */
function refusalOf(error) {
  expect(error).toBeInstanceOf(Refusal)
  return error.message
}

async function readFilesToo(history, { files = [], replays = [] } = {}) {
  for (const node of history.graph.nodes) {
    replays.push(await history.replay?.(node.id))
    for (const file of (await (history.fileSource && snapshotOf(history, node.id)))?.files ?? [])
      if (file.kind !== 'absent') files.push([node.id, file.path, await file.read().then(sha256, refusalOf)])
  }
}

/** All that is shown of a store, and how much damage is reported in it. */
async function everythingIn(codec, path) {
  const found = { shown: [], reports: 0 }
  for (const ref of await refsIn(codec, path)) {
    const { graph, bodies, problems } = await readWhole(codec, ref)
    found.shown.push(ref.id, graph.nodes, bodies)
    found.reports += problems.length
  }
  return found
}

/** Everything that must be the same in a copy of a history. */
async function comparableContentOf(codec, ref) {
  const { summary, history, graph, bodies, problems } = await readWhole(codec, ref)
  const files = []
  const replays = []
  await readFilesToo(history, { files, replays })
  return { summary, graph, bodies, problems, files, replays }
}

/** Each history that has no parent, with its descendants. */
async function familiesOf(codec, refs) {
  const entries = []
  for (const ref of refs) entries.push({ ...(await codec.summarize(ref)).summary, key: ref.id, path: ref.path, ref })
  return nest(entries).flatMap(([, roots]) => roots.map((root) => flatten([root]).map(({ entry }) => entry.ref)))
}

/** Runs `use` while the folder `root` holds nothing but `paths`. */
async function withOnly(root, paths, use) {
  const aside = join(scratchFolder(), 'whole')
  renameSync(root, aside)
  for (const path of paths) cpSync(join(aside, relative(root, path)), path, { preserveTimestamps: true })
  await use()
  rmSync(root, { recursive: true })
  renameSync(aside, root)
}

const linesOf = (path) => readFileSync(path, 'latin1').split('\n')

/** Each line that is a whole record. A broken last line may be one that is still being written, so it is left out. */
const recordLinesIn = (root, textFile) =>
  filesIn(root)
    .filter((path) => textFile.test(slashed(path)) && /\.jsonl?$/.test(path))
    .flatMap((path) =>
      linesOf(path)
        .slice(0, -2)
        .flatMap((line, index) => (/^{.*}$/.test(line) ? [{ path, index }] : [])),
    )

/** The first history that is one file of lines. Undefined if there is none, or if it is damaged or empty. */
async function intactTranscriptIn(codec, place) {
  const ref = (await refsIn(codec, place)).find(({ path }) => path.endsWith('.jsonl'))
  const read = ref && (await readWhole(codec, ref))
  return read?.problems.length === 0 && read.graph.nodes.length > 0 ? { ref, graph: read.graph } : undefined
}

/** `textFile` matches the paths that hold records as text, and so may have been through an editor. */
export function describeCodec(codec, textFile) {
  describe.each(fixtureNames(codec.source))('%s', async (name) => {
    const { open, search = [] } = factsOf(name)
    const sample = unpack(name)
    // An error here would stop every codec's tests. The test meets it again, and reports it.
    const hasTranscript = await intactTranscriptIn(codec, join(sample, open)).catch(() => true)
    let clean = null

    test('reads as its facts say, and changes nothing', async () => {
      const root = unpack(name)
      const before = fingerprint(root)
      await expectFacts(codec, join(root, open), name)
      expect(fingerprint(root)).toEqual(before)
    })

    test.each(search)('a search for $query finds $history', async ({ query, history }) => {
      const engine = newEngine()
      const { matched } = await engine.search(query, [join(unpack(name), open)], {})
      expect(matched.map(({ entry }) => entry.id)).toContain(history)
    })

    test.each(Object.keys(SAVED_AS))('reads the same with %s', async (how) => {
      const root = unpack(name)
      const textFiles = filesIn(root).filter((path) => textFile.test(slashed(path)))
      clean ??= await expectFacts(codec, join(root, open), name)
      expect(await expectFacts(codec, join(SAVED_AS[how](root, textFiles), open), name)).toEqual(clean)
    })

    if (hasTranscript)
      test('recognises a transcript under a stray first line, in its store and by itself', async () => {
        const place = join(unpack(name), open)
        const { ref, graph } = await intactTranscriptIn(codec, place)
        const alone = join(scratchFolder(), 'pasted.jsonl')
        chmodSync(ref.path, 0o644)
        writeFileSync(ref.path, `# From Tuesday {draft}\n\n${readFileSync(ref.path, 'latin1')}`, 'latin1')
        cpSync(ref.path, alone)
        const strayed = await readWhole(
          codec,
          (await refsIn(codec, place)).find(({ id }) => id === ref.id),
        )
        expect(strayed.graph.nodes).toEqual(graph.nodes)
        expect(strayed.problems).toMatchObject([{ file: ref.path, line: 1 }])
        expect(await refsIn(codec, alone)).toHaveLength(1)
      })

    test('reads the same from a copy of only the files of a history and its descendants', async () => {
      const root = unpack(name)
      const refs = await refsIn(codec, join(root, open))
      for (const family of await familiesOf(codec, refs)) {
        const files = []
        const expected = []
        for (const ref of family) {
          const own = await codec.filesOf(ref)
          // A session's log may hold its subagents too.
          const isInner = (other) => other.path === ref.path && family.includes(other) && ref === family[0]
          const others = refs.filter((other) => other !== ref && !isInner(other)).map(({ path }) => path)
          const isOthers = ({ path, shared }) => !shared && others.some((other) => isWithin(other, path))
          expect(own.filter(isOthers), 'files of another history that are not marked as shared').toEqual([])
          files.push(...own.map(({ path }) => path))
          expected.push(await comparableContentOf(codec, ref))
        }
        expect(filesIn(root)).toEqual(expect.arrayContaining(files))
        await withOnly(root, files, async () => {
          const copied = await refsIn(codec, root)
          for (const [index, { id, path }] of family.entries()) {
            const ref = copied.find((each) => each.id === id && each.path === path)
            expect(ref, `${id} is listed`).toBeDefined()
            expect(await comparableContentOf(codec, ref)).toEqual(expected[index])
          }
        })
      }
    })

    if (recordLinesIn(sample, textFile).length > 0)
      test('never loses a broken line in silence', async () => {
        const root = unpack(name)
        const records = recordLinesIn(root, textFile)
        const intact = await everythingIn(codec, join(root, open))
        const reported = fc.asyncProperty(fc.noBias(fc.constantFrom(...records)), async ({ path, index }) => {
          const lines = linesOf(path)
          chmodSync(path, 0o644)
          writeFileSync(path, lines.with(index, lines[index].slice(0, -1)).join('\n'), 'latin1')
          try {
            const { shown, reports } = await everythingIn(codec, join(root, open))
            if (reports <= intact.reports) expect(shown).toEqual(intact.shown)
          } finally {
            writeFileSync(path, lines.join('\n'), 'latin1')
          }
        })
        await fc.assert(reported, propertyRuns(5))
      })

    test('survives damage to any of its files', async () => {
      const root = unpack(name)
      const files = filesIn(root)
      const textFiles = files.filter((path) => textFile.test(slashed(path)))
      const anyFile = fc.constantFrom(...files, ...textFiles, ...textFiles)
      const damage = fc.asyncProperty(
        anyFile,
        fc.constantFrom(...Object.keys(DAMAGE)),
        fc.noBias(fc.nat()),
        fc.noBias(fc.nat()),
        async (path, how, a, b) => {
          const original = readFileSync(path)
          chmodSync(path, 0o644)
          writeFileSync(path, DAMAGE[how](original, a, b))
          try {
            for (const ref of await refsIn(codec, join(root, open))) {
              await codec.filesOf(ref).catch(refusalOf)
              await readWhole(codec, ref)
                .then(({ history }) => readFilesToo(history))
                .catch(refusalOf)
            }
          } finally {
            writeFileSync(path, original)
          }
        },
      )
      await fc.assert(damage, propertyRuns(12))
    })
  })
}
