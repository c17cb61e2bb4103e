import { execFileSync, spawn } from 'node:child_process'
import { randomBytes, randomUUID } from 'node:crypto'
import { once } from 'node:events'
import fs from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { setTimeout } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { DAY_MS } from '../../shared/format.ts'
import { linesOf, put, SESSION, spilled, toolCall } from '../codecs/claude-code/testing/transcripts.ts'
import { stampOf } from '../io/files.ts'
import { DEFAULT_PLACE } from '../library/places.ts'
import { hostIn, libraryOf } from '../library/testing/libraries.ts'
import { isolatedEnv, scratchFolder } from '../testing/environment.ts'
import { filesIn, fingerprint } from '../testing/fixtures.ts'
import { HOMES, install } from '../testing/sources.ts'
import { needs, removeWhenClosed, SH } from '../testing/system.ts'
import { readKeptLog } from '../vault/copies/kept-log.ts'
import { Vault } from '../vault/vault.ts'
import { collectGarbage } from './garbage-collection.ts'
import { keepOffer } from './offer.ts'
import { newKeeper, turn, turns } from './testing/keepers.ts'
import { damageInVault } from './vault-damage.ts'

const LAUNCHER = join(import.meta.dirname, '../../../bin/backtrail.js')
const noise = (bytes) => randomBytes(bytes).toString('base64')

test('while both exist there is one row, and an append stores only the new bytes', async () => {
  const user = newKeeper()
  const { path } = user.write(turn(0, noise(2e6)))
  expect(await user.keep()).toMatchObject({ kept: 1, failures: [] })
  expect((await user.list()).map(({ kept }) => kept)).toEqual([undefined])
  expect(await user.keep()).toMatchObject({ kept: 0, unchanged: 1 })
  const before = user.vaultBytes()
  const added = linesOf(turn(1)).join('')
  fs.appendFileSync(path, added)
  expect(await user.keep()).toMatchObject({ kept: 1, bytes: added.length, rewritten: [] })
  expect(user.vaultBytes() - before).toBeLessThan(2000)
  user.deleteStore()
  await collectGarbage(new Vault(user.state), 0)
  expect(await user.list()).toMatchObject([{ id: SESSION, kept: true, path }])
  expect(await user.nodes()).toEqual(['ask-0', 'say-0', 'ask-1', 'say-1'])
})

test.each([
  ['cut', turns(1)],
  ['emptied', []],
  ['rewritten to be longer', [...turn(0), ...turn(7, noise(5000))]],
])('a file that was %s never overwrites the fuller copy', async (_, records) => {
  const user = newKeeper()
  user.write(turns(3))
  await user.keep()
  user.write(records)
  await user.keep()
  expect(await user.list()).toHaveLength(1)
  user.deleteStore()
  await collectGarbage(new Vault(user.state), 0)
  const engine = user.engine()
  const others = engine.otherCopies(await engine.open(SESSION, undefined)).map(({ path }) => [path])
  const editions = await Promise.all([undefined, ...others].map((paths) => user.nodes(SESSION, paths)))
  expect(editions).toContainEqual(turns(3).map(({ uuid }) => uuid))
  if (records.length > 2) expect(editions).toContainEqual(records.map(({ uuid }) => uuid))
})

test('the copy fills in what the tool has pruned, and a later keep does not lose it', async () => {
  const user = newKeeper()
  const result = join(user.store, 'projects/-home-dev-shop', SESSION, 'tool-results/big.txt')
  const { path } = user.write([turn(0)[0], toolCall('run', 'Bash', { command: 'make' }, { output: spilled(result) })])
  put(result, 'the whole output, with a needle')
  await user.keep()
  fs.rmSync(join(result, '../..'), { recursive: true })
  fs.appendFileSync(path, linesOf(turn(1)).join(''))
  const answers = async () => [
    (await user.run('show', SESSION)).out.includes('with a needle'),
    (await user.json('search', 'needle')).length,
  ]
  expect(await answers()).toEqual([true, 1])
  await user.run('index')
  expect(await answers()).toEqual([true, 1])
  await user.keep()
  user.deleteStore()
  await collectGarbage(new Vault(user.state), 0)
  expect(await answers()).toEqual([true, 1])
})

test('put-back asks, only creates files, gives the same bytes and can be undone', async () => {
  const user = newKeeper()
  const { path } = user.write(turns(2), { backups: { 'a@v1': 'old\r\n', 'b@v1': 'other' } })
  const before = fingerprint(user.store)
  expect((await user.run('put-back', SESSION, '--yes')).err).toContain('nothing to put back')
  await user.keep()
  user.deleteStore()
  expect((await user.run('put-back', SESSION)).code).toBe(1)
  expect(fs.existsSync(user.store)).toBe(false)
  expect((await user.run('put-back', SESSION, '--yes')).out).toContain(`claude --resume ${SESSION}`)
  expect(fingerprint(user.store)).toEqual(before)
  expect((await user.list()).map(({ kept }) => kept)).toEqual([undefined])
  expect((await user.run('undo', '--yes')).code).toBe(0)
  expect(fs.existsSync(path)).toBe(false)

  user.write(turns(1), { backups: { 'a@v1': 'theirs' } })
  expect(await user.run('put-back', SESSION, '--yes')).toMatchObject({
    code: 1,
    err: expect.stringContaining('will not be overwritten'),
  })
  fs.rmSync(path)
  await user.run('put-back', SESSION, '--yes')
  expect(filesIn(join(user.store, 'file-history')).map((file) => fs.readFileSync(file, 'utf8'))).toEqual([
    'theirs',
    'other',
  ])
})

test('each source takes a history back or says why not, and no copy holds a credential', async () => {
  const user = newKeeper()
  for (const usual of HOMES) install(usual, join(user.home, usual.path))
  for (const usual of HOMES) put(join(user.home, usual.path, 'auth.json'), '{"token":"open-sesame"}')
  const database = new DatabaseSync(filesIn(user.home).find((path) => path.endsWith('opencode.db')))
  database.exec(
    "CREATE TABLE secrets_of_later_releases (token); INSERT INTO secrets_of_later_releases VALUES ('open-sesame')",
  )
  database.close()
  expect((await user.keep()).failures).toEqual([])
  const { objects } = new Vault(user.state)
  const hashes = [
    ...objects.looseHashes(),
    ...objects.packs().flatMap((pack) => pack.entries().map(({ hash }) => hash)),
  ]
  expect(hashes.filter((hash) => objects.read(hash).includes('open-sesame'))).toEqual([])

  const own = (await user.list()).filter(({ parent }) => parent === null)
  for (const usual of HOMES) await removeWhenClosed(join(user.home, usual.path))
  const refused = []
  for (const [source, [{ id }]] of Map.groupBy(own, (entry) => entry.source)) {
    const planned = await (await user.engine().keeping()).planPutBack(id, undefined).catch((error) => error)
    if (planned instanceof Error) {
      expect(planned.message).toContain('cannot take this history back')
      refused.push(source)
      continue
    }
    expect(new Set(planned.plan.files.map(({ action }) => action))).toEqual(new Set(['create']))
    await planned.apply(planned.plan.files.map(({ path }) => path))
    expect([source, (await user.list()).find((entry) => entry.id === id).kept]).toEqual([source, undefined])
  }
  expect(refused).toContain('opencode')
})

test('forget leaves no trace in Backtrail’s folder, spares the rest, and is not undone by the next keep', async () => {
  const user = newKeeper()
  const other = randomUUID()
  const { path } = user.write(turn(0, 'xyzzyplugh is the word'))
  user.write(turn(0, 'bystander'), { id: other })
  await user.run('note', SESSION, 'xyzzyplugh again', '--star')
  await user.keep()
  for (const command of ['index', 'usage']) await user.run(command)
  expect((await user.run('forget', SESSION)).code).toBe(1)
  expect((await user.run('forget', SESSION, '--yes')).out).toContain(`own copy at ${path}`)
  const holders = filesIn(user.state).filter((file) => /xyzzyplugh|11111111-2222/.test(fs.readFileSync(file, 'latin1')))
  expect(holders).toEqual([])
  const { objects } = new Vault(user.state)
  expect(objects.looseHashes().filter((hash) => objects.read(hash).includes('xyzzyplugh'))).toEqual([])
  expect(await user.keep()).toMatchObject({ kept: 0, forgotten: 1 })
  user.deleteStore()
  expect((await user.list()).map(({ id }) => id)).toEqual([other])
})

test('a damaged copy is named and gives no wrong content, and keeping it by name repairs it', async () => {
  const user = newKeeper()
  const { path } = user.write(turn(0, noise(300e3)))
  await user.keep()
  const { objects } = new Vault(user.state)
  const largest = objects.looseHashes().sort((a, b) => objects.stat(b).bytes - objects.stat(a).bytes)[0]
  fs.writeFileSync(objects.loosePath(largest), 'rubbish')
  expect(await user.run('verify')).toMatchObject({
    code: 1,
    out: expect.stringContaining(`copy of ${SESSION} is incomplete`),
  })
  fs.renameSync(path, `${path}.away`)
  const shown = await user.run('show', SESSION)
  expect([shown.code, shown.err]).toEqual([1, expect.stringContaining(largest)])
  fs.renameSync(`${path}.away`, path)
  await user.keep(SESSION)
  expect((await user.run('verify')).code).toBe(0)
})

test('kept copies survive a collection after the vault’s format file was damaged and repaired', async () => {
  const user = newKeeper()
  user.write(turns(1))
  await user.keep()
  user.deleteStore()
  const vault = new Vault(user.state)
  const formatFile = join(vault.folder, 'format')
  const format = fs.readFileSync(formatFile)
  fs.writeFileSync(formatFile, 'damaged')
  expect(readKeptLog(vault).copies).toEqual([])
  fs.writeFileSync(formatFile, format)
  await collectGarbage(vault, 0)
  expect(await damageInVault(new Vault(user.state))).toEqual([])
  expect(await user.nodes()).toEqual(['ask-0', 'say-0'])
})

test('kills during a keep lose nothing that was kept', async () => {
  const user = newKeeper()
  const { path } = user.write(turns(2))
  await user.keep()
  const objects = join(user.state, 'vault/objects')
  const env = { ...isolatedEnv(user.folder), ELECTRON_RUN_AS_NODE: '1' }
  const signals = []
  for (const delay of [0, 5, 20, 60, 150]) {
    fs.appendFileSync(path, linesOf(turn(delay + 10, noise(4e6))).join(''))
    const stamps = () => stampOf(objects, ...fs.readdirSync(objects).map((name) => join(objects, name)))
    const before = stamps()
    const child = spawn(process.execPath, [LAUNCHER, 'keep'], { env, stdio: 'ignore' })
    const exit = once(child, 'exit')
    while (stamps() === before && child.exitCode === null) await setTimeout(1)
    await setTimeout(delay)
    child.kill('SIGKILL')
    signals.push((await exit)[1])
    expect(await damageInVault(new Vault(user.state))).toEqual([])
    fs.renameSync(user.store, `${user.store}-away`)
    expect((await user.nodes()).slice(0, 4)).toEqual(['ask-0', 'say-0', 'ask-1', 'say-1'])
    fs.renameSync(`${user.store}-away`, user.store)
  }
  expect(signals).toContain('SIGKILL')
  await user.keep()
  user.deleteStore()
  expect(await user.nodes()).toHaveLength(14)
})

test('a full disk stops a keep with a message, and loses nothing that was kept', async () => {
  needs('mounts of its own')
  const user = newKeeper()
  const { path } = user.write(turns(2))
  const more = put(join(user.folder, 'more'), linesOf(turn(2, noise(6e6))).join(''))
  const script = `mount -t tmpfs -o size=3m none "$BACKTRAIL_HOME" && "$@" keep && cat ${more} >> ${path} && ! "$@" keep 2>&1 &&
    cp -r "$BACKTRAIL_HOME/vault" ${user.state}`
  fs.mkdirSync(user.state)
  const env = { ...isolatedEnv(user.folder), BACKTRAIL_HOME: scratchFolder(), ELECTRON_RUN_AS_NODE: '1' }
  const said = execFileSync('unshare', ['-rm', 'sh', '-c', script, 'sh', process.execPath, LAUNCHER], { env })
  expect(String(said)).toMatch(/Copying stopped. Earlier copies are not affected.*nearly full/)
  user.deleteStore()
  expect(await damageInVault(new Vault(user.state))).toEqual([])
  expect(await user.nodes()).toHaveLength(4)
})

test('with --auto on, the recorder’s hook keeps a history when its turn ends', async () => {
  const user = newKeeper()
  const cwd = scratchFolder()
  user.write(turns(1), { cwd })
  await user.run('record', 'on', 'claude-code', '--yes')
  await user.run('keep', '--auto', 'on')
  const log = join(user.state, 'vault/kept.log')
  expect(fs.existsSync(log)).toBe(false)
  const { command } = JSON.parse(fs.readFileSync(join(user.store, 'settings.json'), 'utf8')).hooks.Stop[0].hooks[0]
  const input = JSON.stringify({ hook_event_name: 'Stop', session_id: SESSION, cwd })
  execFileSync(SH, ['-c', command], { input, env: isolatedEnv(user.folder) })
  await expect.poll(() => fs.existsSync(log), { timeout: 60_000 }).toBe(true)
  user.deleteStore()
  expect(await user.list()).toMatchObject([{ kept: true }])
})

test('the offer counts what each tool will delete within a week, and comes near the space that a keep takes', async () => {
  const user = newKeeper()
  for (const days of [1, 22, 24, 45]) {
    const time = new Date(Date.now() - days * DAY_MS)
    fs.utimesSync(user.write(turn(0, noise(50e3).repeat(4)), { id: randomUUID() }).path, time, time)
  }
  const { histories, expiring, bytes } = await keepOffer(await libraryOf([DEFAULT_PLACE], { host: hostIn(user.home) }))
  expect([histories, expiring]).toEqual([4, [{ tool: 'Claude Code', count: 2, onlyFiles: false }]])
  expect(fs.existsSync(join(user.state, 'vault'))).toBe(false)
  await user.keep()
  expect(Math.abs(Math.log2(bytes / user.vaultBytes()))).toBeLessThan(1)
})
