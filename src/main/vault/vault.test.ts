import { execFileSync, spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { build } from 'vite'
import { beforeAll, expect, test } from 'vitest'
import { filesAt } from '../io/files.ts'
import { collectGarbage } from '../keep/garbage-collection.ts'
import { damageInVault } from '../keep/vault-damage.ts'
import { readRecording } from '../recorder/recordings.ts'
import { allRecordings } from '../recorder/roots.ts'
import { isolatedEnv, scratchFolder } from '../testing/environment.ts'
import { collect } from './collect.ts'
import { Vault } from './vault.ts'

const outDir = scratchFolder()
const recordingScript = join(outDir, 'record-repeatedly.mjs')
beforeAll(async () => {
  // The script is bundled, since it is started hundreds of times.
  const ssr = join(import.meta.dirname, 'testing/record-repeatedly.ts')
  const rolldownOptions = { output: { entryFileNames: 'record-repeatedly.mjs' } }
  await build({
    configFile: false,
    logLevel: 'error',
    ssr: { noExternal: true },
    build: { ssr, outDir, rolldownOptions },
  })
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

test('200 kills leave the vault intact', { timeout: 600_000 }, async () => {
  const { vault, start, marks } = newWorld()
  const killing = async () => {
    for (let kill = 0; kill < 100; kill++) {
      const child = start(Infinity)
      await once(child.stdout, 'data')
      await setTimeout(kill * 1.5)
      child.kill('SIGKILL')
      await once(child, 'exit')
    }
  }
  await Promise.all([killing(), killing()])
  await once(start(3), 'exit')
  expect(marks().filter(({ tree }) => tree).length).toBeGreaterThan(3)
  expect(await damageInVault(vault)).toEqual([])
})

test('eight writers at once, which also collect, lose nothing', async () => {
  const { vault, start, marks } = newWorld()
  await Promise.all(Array.from({ length: 8 }, () => once(start(6), 'exit')))
  expect(marks().filter(({ tree }) => tree)).toHaveLength(48)
  expect(await damageInVault(vault)).toEqual([])
  const modes = execFileSync('find', [vault.folder, '-printf', '%y%m\n'], { encoding: 'utf8' })
  expect(new Set(modes.trim().split('\n'))).toEqual(new Set(['d700', 'f600']))
})

const canMount = spawnSync('unshare', ['-rm', 'mount', '-t', 'tmpfs', 'none', '/tmp']).status === 0

test.runIf(canMount)('a disk that fills up stops the recorder, and leaves the vault intact', async () => {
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

test('a vault of a later format is neither changed nor collected', async () => {
  const { vault } = newWorld()
  const [hash] = await store(vault, ['content'])
  fs.writeFileSync(join(vault.folder, 'format'), 'backtrail vault 12\n')
  await expect(store(vault, ['more'])).rejects.toThrow(/later release/)
  await expect(collectGarbage(vault)).rejects.toThrow(/later release/)
  expect(vault.objects.looseHashes()).toEqual([hash])
})
