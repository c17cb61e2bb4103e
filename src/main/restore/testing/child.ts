// What needs a process of its own: `child.ts ROLE FOLDER [ARGUMENT]` plays the role and prints the outcome as JSON.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { join } from 'node:path'
import { intercepting, isWrite } from './intercept.ts'
import { large, mixed } from './scenes.ts'
import { applyTicked, file, world } from './world.ts'

const NOBODY = 65534
const [role, folder, argument] = process.argv.slice(2)
const failureOf = (promise) =>
  promise.then(
    () => null,
    (error) => error.message,
  )

function mountSmallDisk(name) {
  const path = join(folder, name)
  fs.mkdirSync(path)
  execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=256k', 'tmpfs', path])
  return path
}

const ROLES = {
  /** Dies before its nth write. If it lives, it tells at which write each stage starts, and where the last ends. */
  async killed() {
    const w = world(folder)
    const starts = { journalling: 1 }
    let writes = 0
    const count = (name, args) => {
      if (!isWrite(name, args)) return
      if (++writes === Number(argument)) process.kill(process.pid, 'SIGKILL')
      if (String(args[0]).startsWith(w.root)) starts[name === 'renameSync' ? 'swapping' : 'staging'] ??= writes
    }
    await intercepting(count, () => w.restore(large.files))
    return [starts.journalling, starts.staging, starts.swapping, writes + 1]
  },

  /** Stops, holding the lock, at its second swap, until its input ends. */
  async paused() {
    let swaps = 0
    const pause = (name, [from]) => {
      if (name !== 'renameSync' || !from.includes('.backtrail-') || ++swaps !== 2) return
      fs.writeSync(2, 'paused\n')
      execFileSync('cat', { stdio: [0, 'ignore', 'ignore'] })
    }
    return intercepting(pause, () => world(folder).restore(mixed.files))
  },

  /** `argument` says which folder lies on the small disk: `project` or `state`. */
  async full() {
    const disk = mountSmallDisk(argument)
    const w = world(folder)
    mixed.setUp(w)
    const before = w.tree()
    const files = [...mixed.files, file('big', 'x'.repeat(150_000))]
    const outcomes = []
    for (const size of [256 * 1024, 150_000]) {
      await failureOf(fs.promises.writeFile(join(disk, 'filler'), Buffer.alloc(size)))
      const failure = await failureOf(w.restore(files))
      fs.rmSync(join(disk, 'filler'))
      outcomes.push({ failure, tree: w.tree(), past: await w.states() })
    }
    const { changed } = await w.restore(files)
    await w.undo()
    return { before, outcomes, changed: changed.length, undone: w.tree() }
  },

  async readOnlyDisk() {
    const disk = mountSmallDisk('project')
    const w = world(folder)
    mixed.setUp(w)
    const before = w.tree()
    const prepared = await w.prepare(mixed.files)
    execFileSync('mount', ['-o', 'remount,ro,bind', disk])
    const failures = [await failureOf(applyTicked(prepared)), await failureOf(w.restore(mixed.files))]
    return { before, failures, after: w.tree(), past: await w.states() }
  },

  /** Permissions mean nothing to root, so root gives up its rights first. */
  async unprivileged() {
    if (process.getuid() === 0) {
      fs.chownSync(folder, NOBODY, NOBODY)
      process.setgid(NOBODY)
      process.setuid(NOBODY)
    }
    const w = world(folder)
    for (const path of ['free', 'locked/a', 'secret']) w.put(path, 'old')
    w.put('read-only', 'old', 0o444)
    const before = w.tree()
    const files = ['free', 'locked/a', 'locked/new/b', 'secret', 'read-only'].map((path) => file(path, 'new', 0o644))
    const early = await w.prepare(files.slice(0, 2))
    fs.chmodSync(w.at('locked'), 0o555)
    fs.chmodSync(w.at('secret'), 0o200)
    const lockedLate = await failureOf(applyTicked(early))
    const prepared = await w.prepare(files)
    await prepared.apply(['read-only'])
    fs.chmodSync(w.at('locked'), 0o755)
    fs.chmodSync(w.at('secret'), 0o644)
    const restored = w.tree()
    await w.undo()
    return { before, lockedLate, files: prepared.plan.files, restored, undone: w.tree() }
  },
}

console.log(JSON.stringify(await ROLES[role]()))
