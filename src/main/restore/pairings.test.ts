import fs from 'node:fs'
import { describe, expect, test } from 'vitest'
import { needs } from '../testing/system.ts'
import { absent, applyTicked, file, link, world } from './testing/world.ts'

const ON_DISK = {
  missing() {},
  file: (w) => w.put('x', 'old'),
  executable: (w) => w.put('x', 'old', 0o755),
  symlink: (w) => fs.symlinkSync('bystander/keep', w.at('x')),
  'symlink to a folder': (w) => fs.symlinkSync('bystander', w.at('x')),
  'dangling symlink': (w) => fs.symlinkSync('nowhere', w.at('x')),
  directory: (w) => w.put('x/mine', 'mine'),
  'empty directory': (w) => fs.mkdirSync(w.at('x')),
}

const WANTED = {
  missing: [absent('x'), {}],
  file: [file('x', 'new', 0o644), { x: '644 new' }],
  executable: [file('x', 'new', 0o755), { x: '755 new' }],
  symlink: [link('x', 'elsewhere'), { x: 'link elsewhere' }],
  directory: [file('x/keep', 'new', 0o644), { x: 'folder 755', 'x/keep': '644 new' }],
}

function expectedAction(onDisk, wanted) {
  const isFolder = onDisk.endsWith('directory')
  if (wanted === 'missing') return isFolder || onDisk === 'missing' ? 'unchanged' : 'delete'
  if (onDisk === 'missing') return 'create'
  if (wanted === 'directory') return isFolder ? 'create' : 'refused'
  if (onDisk === 'empty directory') return 'create'
  return isFolder ? 'refused' : 'replace'
}

describe.each(Object.keys(ON_DISK))('on disk: %s', (onDisk) => {
  test.each(Object.keys(WANTED))('in the snapshot: %s', async (wanted) => {
    if (wanted === 'executable') needs('file modes and owners')
    const w = world()
    w.put('bystander/keep', 'keep')
    ON_DISK[onDisk](w)
    const before = w.tree()
    const [source, entries] = WANTED[wanted]
    const action = expectedAction(onDisk, wanted)
    const prepared = await w.prepare([source])
    const [planned] = prepared.plan.files
    expect(planned.refusal ? 'refused' : planned.action).toBe(action)

    if (action === 'refused' || action === 'unchanged') {
      const notDone = action === 'refused' ? [{ path: source.path, reason: planned.refusal }] : undefined
      expect(await applyTicked(prepared)).toEqual({ id: null, changed: [], notDone })
      expect(w.tree()).toEqual(before)
      expect(fs.existsSync(w.home)).toBe(false)
      return
    }
    const after = { ...before, x: undefined, ...entries }
    expect(await applyTicked(prepared)).toEqual({ id: '1', changed: [w.at(source.path)] })
    expect(w.tree()).toEqual(after)
    await w.undo()
    expect(w.tree()).toEqual(before)
    await w.undo()
    expect(w.tree()).toEqual(after)
  })
})
