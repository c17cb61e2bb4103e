import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { beforeAll, expect, onTestFinished, test } from 'vitest'
import { filesAt, sha256 } from '../io/files.ts'
import { collectGarbage } from '../keep/garbage-collection.ts'
import { damageInVault } from '../keep/vault-damage.ts'
import { append, readRecording } from '../recorder/recordings.ts'
import { allRecordings } from '../recorder/roots.ts'
import { recordingSummaries } from '../recorder/summaries.ts'
import { encodeFolder } from '../recorder/tree.ts'
import { bundle } from '../testing/bundle.ts'
import { isolatedEnv, scratchFolder } from '../testing/environment.ts'
import { has, needs } from '../testing/system.ts'
import { collect } from './collect.ts'
import { Vault } from './vault.ts'

const outDir = scratchFolder()
const recordingScript = join(outDir, 'record-repeatedly.mjs')
const collectingScript = join(outDir, 'collect-once.mjs')
beforeAll(async () => {
  const scripts = ['record-repeatedly', 'collect-once'].map((name) => join(import.meta.dirname, `testing/${name}.ts`))
  await bundle(scripts, outDir)
})

function newWorld() {
  const home = scratchFolder()
  const root = scratchFolder()
  const env = { ...isolatedEnv(scratchFolder()), ELECTRON_RUN_AS_NODE: '1' }
  const vault = new Vault(home)
  return {
    vault,
    env,
    root,
    start: (turns) => spawn(process.execPath, [recordingScript, home, root, String(turns)], { env }),
    marks: () => allRecordings(vault).flatMap((path) => readRecording(path).entries),
  }
}

const store = (vault, contents) =>
  vault.withSharedLock((writer) => {
    const hashes = contents.map((content) => writer.put(Buffer.from(content)))
    writer.flush()
    return hashes
  })
const many = Array.from({ length: 100 }, (_, index) => `object ${index}`)

/** How many times each of two loops kills a recording process. The kills are spread over its first 150 ms. */
const KILLS = Number(process.env.BACKTRAIL_TEST_DEPTH ?? 1) > 1 ? 100 : 20

test('kills at any moment of a recording leave the vault intact', { timeout: 600_000 }, async () => {
  const { vault, start, marks } = newWorld()
  const killing = async (offset) => {
    for (let kill = 0; kill < KILLS; kill++) {
      const child = start(Infinity)
      await once(child.stdout, 'data')
      await setTimeout(((kill + offset) * 150) / KILLS)
      child.kill('SIGKILL')
      await once(child, 'exit')
    }
  }
  await Promise.all([killing(0), killing(0.5)])
  await once(start(3), 'exit')
  expect(marks().filter(({ tree }) => tree).length).toBeGreaterThan(3)
  expect(await damageInVault(vault)).toEqual([])
})

test('eight writers at once, which also collect, lose nothing', async () => {
  const { vault, start, marks } = newWorld()
  await Promise.all(Array.from({ length: 8 }, () => once(start(6), 'exit')))
  expect(marks().filter(({ tree }) => tree)).toHaveLength(48)
  expect(await damageInVault(vault)).toEqual([])
  const entries = ['', ...fs.readdirSync(vault.folder, { recursive: true })].map((name) =>
    fs.lstatSync(join(vault.folder, name)),
  )
  if (has('file modes and owners'))
    expect(new Set(entries.map(({ mode }) => mode))).toEqual(new Set([0o40700, 0o100600]))
})

test('a disk that fills up stops the recorder, and leaves the vault intact', async () => {
  needs('mounts of its own')
  const { env, root } = newWorld()
  const disk = scratchFolder()
  const copy = scratchFolder()
  const script = 'mount -t tmpfs -o size=400k none "$1" && { "$3" "$4" "$1" "$5" 200; cp -r "$1/vault" "$2"; }'
  execFileSync('unshare', ['-rm', 'sh', '-c', script, 'sh', disk, copy, process.execPath, recordingScript, root], {
    env,
    stdio: 'ignore',
  })
  const vault = new Vault(copy)
  const { entries: marks } = readRecording(allRecordings(vault)[0])
  expect([marks[0].tree, marks.at(-1).gap]).toEqual([expect.any(String), expect.stringContaining('nearly full')])
  expect(await damageInVault(vault)).toEqual([])
})

test('any flipped byte of a pack is found, and no wrong content is given', async () => {
  const { vault } = newWorld()
  const hashes = await store(vault, many)
  const [path] = filesAt(vault.objects.packFolder)
  const whole = fs.readFileSync(path)
  for (let at = 0; at < whole.length; at += 97) {
    fs.writeFileSync(path, whole.with(at, whole[at] ^ 4))
    const fresh = new Vault(join(vault.folder, '..'))
    expect(await damageInVault(fresh)).toMatchObject([{ file: path }])
    for (const [index, hash] of hashes.entries()) {
      const outcome = await Promise.try(() => fresh.objects.read(hash).toString()).catch(({ message }) => message)
      if (outcome !== many[index]) expect(outcome).toContain(hash)
    }
  }
})

test('storing content again repairs its damaged copy', async () => {
  const { vault } = newWorld()
  const [hash] = await store(vault, ['content'])
  fs.writeFileSync(vault.objects.loosePath(hash), 'rubbish')
  await store(vault, ['content'])
  expect(vault.objects.read(hash).toString()).toBe('content')
})

test('garbage collection keeps reachable objects, and rewrites a pack without the rest', async () => {
  const { vault } = newWorld()
  const hashes = [...(await store(vault, many)), ...(await store(vault, ['loose', 'dead']))]
  const wanted = [hashes[7], hashes[100]]
  await collect(vault, [(live) => wanted.map((hash) => live.add(hash))], 0)
  const fresh = new Vault(join(vault.folder, '..'))
  expect(hashes.filter((hash) => fresh.objects.has(hash))).toEqual(wanted)
  expect(wanted.map((hash) => vault.objects.read(hash).toString())).toEqual(['object 7', 'loose'])
})

/** Adds recordings that each have a pack of 40 files, and 11 loose objects. Returns the content of all files. */
async function addRecordings(vault, count, from = 0) {
  const all = []
  for (let number = from; number < from + count; number++) {
    const contents = Array.from({ length: 50 }, (_, file) => `file ${file} of ${number}`)
    await vault.withSharedLock((writer) => {
      const put = (some) => {
        const hashes = some.map((content) => writer.put(Buffer.from(content)))
        writer.flush()
        return hashes
      }
      const hashes = [...put(contents.slice(0, 40)), ...put(contents.slice(40))]
      const [tree] = put([encodeFolder(hashes.map((hash, file) => [`f${file}`, 'file', hash, 0o644]))])
      append(vault, { time: Date.now(), event: 'after', source: 'test', session: `${number}`, root: '/project', tree })
    })
    all.push(...contents)
  }
  return all
}

const reopened = (vault) => new Vault(join(vault.folder, '..'))
const readAll = ({ objects }, contents) => contents.map((content) => objects.read(sha256(content)).toString())
const storedHashes = ({ objects }) => [
  ...objects.looseHashes(),
  ...objects.packs().flatMap((pack) => pack.entries().map(({ hash }) => hash)),
]

test('small packs and loose objects are merged, and a reader that listed the old packs still finds everything', async () => {
  const { vault } = newWorld()
  const contents = await addRecordings(vault, 30)
  const [large] = await store(vault, ['large'.repeat(100_000)])
  const [tree] = await store(vault, [encodeFolder([['large', 'file', large, 0o644]])])
  append(vault, { time: Date.now(), event: 'after', source: 'test', session: 'large', root: '/project', tree })
  const reader = reopened(vault)
  expect(readAll(reader, contents)).toEqual(contents)
  const idleReader = reopened(vault)
  expect(idleReader.objects.packs()).toHaveLength(30)
  await collectGarbage(vault)
  expect([vault.objects.packs().length, vault.objects.looseHashes()]).toEqual([1, [large]])
  for (const each of [reader, idleReader]) expect(readAll(each, contents)).toEqual(contents)
  expect(await damageInVault(reopened(vault))).toEqual([])
})

test('kills at any moment of a merge lose nothing, while hooks go on recording', { timeout: 600_000 }, async () => {
  const { vault, env, start, marks } = newWorld()
  const contents = []
  const recording = start(Infinity)
  onTestFinished(() => recording.kill('SIGKILL'))
  const signals = []
  for (let kill = 0; kill < 16; kill++) {
    contents.push(...(await addRecordings(vault, 10, 10 * kill)))
    const child = spawn(process.execPath, [collectingScript, join(vault.folder, '..')], { env })
    const exit = once(child, 'exit')
    // Each child is killed after another number of changes to the packs, by itself or by the recording process.
    let changes = 0
    const watcher = fs.watch(vault.objects.packFolder, () => ++changes > kill && child.kill('SIGKILL'))
    signals.push((await exit)[1])
    watcher.close()
    expect(readAll(reopened(vault), contents)).toEqual(contents)
  }
  expect([signals.includes('SIGKILL'), recording.exitCode]).toEqual([true, null])
  recording.kill('SIGKILL')
  await once(recording, 'exit')
  expect(marks().filter(({ gap }) => gap)).toEqual([])
  await collectGarbage(vault, 0)
  expect(await damageInVault(reopened(vault))).toEqual([])
  expect(filesAt(vault.objects.packFolder).length).toBeLessThan(10)
})

test('a merge that was killed before it removed the old packs is finished, and leaves one copy of each object', async () => {
  const { vault } = newWorld()
  const contents = await addRecordings(vault, 30)
  const before = scratchFolder()
  fs.cpSync(vault.folder, before, { recursive: true })
  await collectGarbage(vault)
  const merged = storedHashes(vault).sort()
  fs.cpSync(before, vault.folder, { recursive: true })
  await collectGarbage(vault)
  expect(storedHashes(vault).sort()).toEqual(merged)
  expect(readAll(reopened(vault), contents)).toEqual(contents)
})

test('an object that a writer starts to use while its pack is rewritten is saved', async () => {
  const { vault } = newWorld()
  const hashes = await store(vault, many)
  const hasNewPack = () => filesAt(vault.objects.packFolder).length > 1
  await collect(vault, [(live) => live.add(hashes[hasNewPack() ? 8 : 7])], 0)
  expect(storedHashes(vault).sort()).toEqual([hashes[7], hashes[8]].sort())
})

test('a damaged pack is not merged away', async () => {
  const { vault } = newWorld()
  await addRecordings(vault, 12)
  const [path] = filesAt(vault.objects.packFolder)
  fs.appendFileSync(path, 'rubbish')
  await collectGarbage(reopened(vault), 0)
  expect(filesAt(vault.objects.packFolder)).toHaveLength(2)
  expect(await damageInVault(reopened(vault))).toContainEqual(expect.objectContaining({ file: path }))
})

test('sizes come from a cache, follow new snapshots and removals, and survive its damage', async () => {
  const { vault } = newWorld()
  const totals = async (afresh) => {
    const summaries = await recordingSummaries(reopened(vault), afresh)
    return ['snapshots', 'bytes'].map((field) => summaries.reduce((sum, summary) => sum + summary[field], 0))
  }
  await addRecordings(vault, 3)
  await setTimeout(20)
  const [, before] = await totals()
  await setTimeout(20)
  await addRecordings(vault, 2, 2)
  const grown = await totals()
  expect(grown).toEqual([5, expect.toSatisfy((bytes) => bytes > before)])
  expect(await totals(true)).toEqual(grown)

  fs.renameSync(vault.objects.packFolder, `${vault.objects.packFolder}-away`)
  expect(await totals()).toEqual(grown)
  fs.renameSync(`${vault.objects.packFolder}-away`, vault.objects.packFolder)
  for (const path of filesAt(vault.folder, 'caches')) fs.truncateSync(path, 100)
  expect(await totals()).toEqual(grown)
  fs.rmSync(allRecordings(vault)[0])
  expect(await totals()).toEqual(await totals(true))
})

test('a vault of a later format is neither changed nor collected', async () => {
  const { vault } = newWorld()
  const [hash] = await store(vault, ['content'])
  fs.writeFileSync(join(vault.folder, 'format'), 'backtrail vault 12\n')
  await expect(store(vault, ['more'])).rejects.toThrow(/newer version/)
  await expect(collectGarbage(vault)).rejects.toThrow(/newer version/)
  expect(vault.objects.looseHashes()).toEqual([hash])
})
