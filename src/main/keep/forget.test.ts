import { randomBytes, randomUUID } from 'node:crypto'
import fs from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { linesOf, put, SESSION } from '../codecs/claude-code/testing/transcripts.ts'
import { runBackgroundJob } from '../engine/recording/background-jobs.ts'
import { sha256 } from '../io/files.ts'
import { readLastListed, writeLastListed } from '../library/last-listed.ts'
import { hostIn, WORKER_FILE } from '../library/testing/libraries.ts'
import { setLimits } from '../recorder/expiry.ts'
import { readRecording } from '../recorder/recordings.ts'
import { allRecordings } from '../recorder/roots.ts'
import { recordedSession } from '../recorder/testing/sessions.ts'
import { needs } from '../testing/system.ts'
import { readKeptLog } from '../vault/copies/kept-log.ts'
import { Vault } from '../vault/vault.ts'
import { collectGarbage } from './garbage-collection.ts'
import { newKeeper, turn, turns } from './testing/keepers.ts'
import { damageInVault } from './vault-damage.ts'

const holds = ({ state }, content) => new Vault(state).objects.has(sha256(content))
const keptIds = ({ state }) => readKeptLog(new Vault(state)).copies.map(({ members }) => members.map(([id]) => id))
const sessionsIn = ({ state }) => allRecordings(new Vault(state)).map((path) => readRecording(path).entries[0].session)
const forget = async (user, id) => (await (await user.engine().keeping()).planForget(id, undefined)).apply()

/** A starred fork of a recorded session that went on after the fork, and a session that ran at the same time. */
async function starredFork() {
  const user = newKeeper()
  const fork = randomUUID()
  const origin = recordedSession({ 'notes.md': 'precious' }, { folder: user.folder })
  const bystander = recordedSession({}, { folder: user.folder, id: 'bystander' })
  await origin.prompt('turn')
  await bystander.prompt('aside')
  await origin.bash('wipe', 'rm notes.md')
  await origin.say('done')
  origin.finish(fork)
  await origin.bash('later', 'printf afterwards > late.txt')
  await origin.bash('last', 'rm late.txt')
  origin.finish()
  bystander.finish()
  await user.run('note', fork, '--star')
  return { user, fork, notes: async () => (await user.run('cat', fork, 'wipe', 'notes.md', '--before')).out }
}

test('a kept fork keeps its origin’s recording from expiring, and no other', async () => {
  const { user, notes } = await starredFork()
  user.deleteStore()
  const vault = new Vault(user.state)
  setLimits(vault, { days: 1e-9 })
  for (const _ of ['reading the fork', 'from the cache']) {
    await collectGarbage(vault, 0)
    expect([sessionsIn(user), await notes()]).toEqual([[SESSION], 'precious'])
  }
})

test('forgetting an origin leaves its kept fork the snapshots up to the fork, until that is forgotten too', async () => {
  const { user, fork, notes } = await starredFork()
  expect(holds(user, 'afterwards')).toBe(true)
  expect((await user.run('forget', SESSION, '--yes')).out).toContain('A kept fork uses 1 more recording')
  expect([await notes(), holds(user, 'afterwards')]).toEqual(['precious', false])
  await forget(user, fork)
  expect(sessionsIn(user)).toEqual(['bystander'])
})

function withChild() {
  const user = newKeeper()
  const { project } = user.write(turns(1))
  put(join(project, SESSION, 'subagents/agent-a1.jsonl'), linesOf(turn(5, 'the child’s task')).join(''))
  return user
}

test('a forgotten history leaves the runs that Home shows at launch', async () => {
  const user = withChild()
  await user.keep()
  writeLastListed(user.state, [{ id: SESSION, title: 'Private', status: 'complete' }])
  await forget(user, SESSION)
  expect(readLastListed(user.state)).toEqual([])
})

test('a star brings back no forgotten child, and no forgotten parent', async () => {
  const user = withChild()
  await user.keep()
  await forget(user, 'a1')
  expect((await user.run('note', SESSION, '--star')).code).toBe(0)
  expect(keptIds(user)).toEqual([[SESSION]])
  await forget(user, SESSION)
  expect((await user.run('note', 'a1', '--star')).code).toBe(0)
  await user.keep()
  expect(keptIds(user)).toEqual([['a1']])
  user.deleteStore()
  expect(await user.nodes('a1')).toEqual(['ask-5', 'say-5'])
})

test('naming a forgotten history keeps it again, with its children', async () => {
  const user = withChild()
  await forget(user, SESSION)
  await user.keep(SESSION)
  expect(keptIds(user)).toEqual([[SESSION, 'a1']])
})

test.each([
  ['all', SESSION, undefined, []],
  ['that history', SESSION, SESSION, []],
  ['its parent', 'a1', SESSION, [[SESSION]]],
])('a keep of %s that started before a forget does not undo it', async (_, forgotten, name, expected) => {
  const user = withChild()
  const keeping = await user.engine().keeping()
  // The forget runs at the moment when the keep has chosen what to copy, and asks for the lock.
  const { withSharedLock } = Vault.prototype
  using _spy = vi.spyOn(Vault.prototype, 'withSharedLock').mockImplementationOnce(async function (...args) {
    expect((await user.run('forget', forgotten, '--yes')).code).toBe(0)
    return withSharedLock.apply(this, args)
  })
  await keeping.keep(name, undefined)
  expect(keptIds(user)).toEqual(expected)
})

/** Two kept and recorded histories whose files share a pack. Only the first has `secret`, and its tool has deleted it. */
async function sharingAPack() {
  const user = newKeeper()
  const secret = randomBytes(50).toString('hex')
  const files = Array.from({ length: 40 }, (_, number) => [`f${number}`, randomBytes(5000).toString('hex')])
  const unwanted = recordedSession({ ...Object.fromEntries(files), '.env': secret }, { folder: user.folder })
  await unwanted.prompt('turn')
  unwanted.byHand('rm .env')
  const wanted = recordedSession({}, { folder: user.folder, id: randomUUID() })
  await wanted.prompt('other')
  const path = unwanted.finish()
  wanted.finish()
  await user.keep()
  fs.rmSync(path)
  return { user, secret }
}

/** Runs `script` with Backtrail's folder on a disk that has `free` kB left until the script removes `$FILLER`. */
function onFullDisk(user, free, script) {
  const inside = put(
    join(user.folder, 'inside.sh'),
    `mv "$BACKTRAIL_HOME" outside && mkdir "$BACKTRAIL_HOME" && mount -t tmpfs -o size=20m none "$BACKTRAIL_HOME" &&
    cp -a outside/. "$BACKTRAIL_HOME" && rm -r outside && "$@" list >/dev/null || exit
    FILLER="$BACKTRAIL_HOME/filler"; cat /dev/zero > "$FILLER" 2>/dev/null; truncate -s -${free}K "$FILLER"
    ${script}
    rm -f "$FILLER"; cp -a "$BACKTRAIL_HOME" outside && umount "$BACKTRAIL_HOME" && mv -T outside "$BACKTRAIL_HOME"`,
  )
  return user.inShell(`unshare -rm sh ${inside} "$@"`)
}

test('on a disk too full to record on, a forget finishes', async () => {
  needs('mounts of its own')
  const { user, secret } = await sharingAPack()
  const { out, code } = await onFullDisk(user, 600, `"$@" forget ${SESSION} --yes`)
  expect([code, out, holds(user, secret)]).toEqual([0, expect.stringContaining('Forgot'), false])
  expect(await damageInVault(new Vault(user.state))).toEqual([])
})

test.each([0, 40])('with %i kB free, a forget says that it failed, and can be repeated', async (free) => {
  needs('mounts of its own')
  const { user, secret } = await sharingAPack()
  const { err, out } = await onFullDisk(user, free, `"$@" forget ${SESSION} --yes`)
  expect([err, out]).toEqual([expect.stringContaining('The disk is full'), expect.not.stringContaining('Forgot')])
  expect((await user.run('forget', SESSION.slice(0, 8), '--yes')).code).toBe(0)
  expect([holds(user, secret), new Vault(user.state).hasErasures, keptIds(user).length]).toEqual([false, false, 1])
  expect(await damageInVault(new Vault(user.state))).toEqual([])
})

test('the next collection in the background finishes an interrupted forget', async () => {
  needs('mounts of its own')
  const { user, secret } = await sharingAPack()
  await onFullDisk(user, 40, `"$@" forget ${SESSION} --yes`)
  expect([holds(user, secret), keptIds(user).length]).toEqual([true, 1])
  await runBackgroundJob({ host: hostIn(user.home), home: user.state, workerFile: WORKER_FILE }, ['tidy'])
  expect([holds(user, secret), new Vault(user.state).hasErasures]).toEqual([false, false])
})

test('a forget removes what a killed writer left, and does not claim success over a damaged pack', async () => {
  const { user, secret } = await sharingAPack()
  const { objects } = new Vault(user.state)
  const [{ path }] = objects.packs()
  const whole = fs.readFileSync(path)
  const temporary = put(join(objects.packFolder, '.tmp-0123'), secret)
  fs.writeFileSync(path, whole.with(0, 0))
  expect(await user.run('forget', SESSION, '--yes')).toMatchObject({ code: 1, err: expect.stringContaining(path) })
  fs.writeFileSync(path, whole)
  await forget(user, SESSION)
  expect([holds(user, secret), fs.existsSync(temporary)]).toEqual([false, false])
})
