// A real project folder, a real journal, and a snapshot held in memory.
import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { sha256 } from '../../io/files.ts'
import { scratchFolder } from '../../testing/environment.ts'
import { has, needs } from '../../testing/system.ts'
import { Restorer } from '../index.ts'

export function file(path, content, mode = null, rest = {}) {
  const read = async () => Buffer.from(content)
  return { path, kind: 'file', version: sha256(content), origin: 'recorded', mode, read, ...rest }
}

export const link = (path, pointee) => file(path, pointee, null, { kind: 'symlink' })

export const absent = (path) => file(path, '', null, { kind: 'absent' })

export const described = (content, mode = 0o644) => `${mode.toString(8)} ${Buffer.from(content).toString('latin1')}`

/** Every entry below `folder` with its kind, mode and bytes. No link is followed. */
export function tree(folder, prefix = '') {
  const entries = fs.readdirSync(folder).flatMap((name) => {
    const path = join(folder, name)
    const stats = fs.lstatSync(path)
    // Windows reports 666 for every file and folder that can be written.
    const mode = has('file modes and owners') ? stats.mode & 0o7777 : stats.isDirectory() ? 0o755 : 0o644
    if (stats.isSymbolicLink()) return [[prefix + name, `link ${fs.readlinkSync(path, 'latin1')}`]]
    if (stats.isFile()) return [[prefix + name, described(stats.size ? fs.readFileSync(path) : '', mode)]]
    if (!stats.isDirectory()) return [[prefix + name, 'special']]
    return [[prefix + name, `folder ${mode.toString(8)}`], ...Object.entries(tree(path, `${prefix}${name}/`))]
  })
  return Object.fromEntries(entries)
}

export function applyTicked(prepared, onProgress) {
  const ticked = prepared.plan.files.filter(({ selected }) => selected).map(({ path }) => path)
  return prepared.apply(ticked, onProgress)
}

export function world(folder = scratchFolder(), { root = join(folder, 'project'), home = join(folder, 'state') } = {}) {
  process.umask(0o022)
  fs.mkdirSync(root, { recursive: true })
  const restorer = new Restorer(home)
  const request = { title: 'Test', root, inPlace: true, picked: new Set(), stores: [], inHistory: async () => true }
  const prepare = (files, options) => restorer.prepare({ ...request, files, ...options })
  return {
    folder,
    root,
    home,
    restorer,
    prepare,
    at: (path) => join(root, path),
    inJournal: (...parts) => join(home, 'journal', ...parts),
    tree: () => tree(root),
    put(path, content, mode = 0o644) {
      if (mode !== 0o644) needs('file modes and owners')
      fs.mkdirSync(dirname(join(root, path)), { recursive: true })
      fs.writeFileSync(join(root, path), content)
      fs.chmodSync(join(root, path), mode)
    },
    planned: async (one, options) => (await prepare([one], options)).plan.files[0],
    restore: async (files, options) => applyTicked(await prepare(files, options)),
    undo: async (id) => applyTicked(await restorer.prepareUndo(id)),
    finish: async (id) => applyTicked(await restorer.prepareFinish(id)),
    states: async () => (await restorer.list()).map(({ id, state }) => `${id} ${state}`),
  }
}
