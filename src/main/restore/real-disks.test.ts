import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { tmpdir } from 'node:os'
import { expect, test } from 'vitest'
import { scratchFolder } from '../testing/environment.ts'
import { needs } from '../testing/system.ts'
import { startChild } from './testing/spawn.ts'

/** Mounts made in it are seen by no other process, and end with the child. */
const OWN_MOUNTS = ['unshare', '--map-root-user', '--mount']

function withMounts(context, args) {
  const probe = spawnSync(OWN_MOUNTS[0], [...OWN_MOUNTS.slice(1), 'mount', '-t', 'tmpfs', 'tmpfs', scratchFolder()])
  if (probe.status !== 0) {
    const note = `No tmpfs can be mounted here (${probe.error ?? String(probe.stderr).trim()}); faults.test.ts injects the same errors.`
    console.warn(`SKIPPED "${context.task.name}": ${note}`)
    context.skip(note)
  }
  return startChild(args, OWN_MOUNTS).ended
}

test.for(['project', 'state'])('a full disk under the %s folder changes nothing', async (where, context) => {
  const { before, outcomes, changed, undone } = await withMounts(context, ['full', scratchFolder(), where])
  const refused = { failure: expect.stringMatching(/^The disk is full/), tree: before, past: [] }
  expect(outcomes).toEqual([refused, refused])
  expect(changed).toBe(5)
  expect(undone).toEqual(before)
})

test('a read-only disk is refused, before or after the preview', async (context) => {
  const { before, failures, after, past } = await withMounts(context, ['readOnlyDisk', scratchFolder()])
  expect(failures[0]).toMatch(/^The disk is read-only .* Nothing was changed\.$/)
  expect(failures[1]).toMatch(/^edited.txt: The folder .* is read-only\./)
  expect([after, past]).toEqual([before, []])
})

test('permissions, as a user other than root meets them', async () => {
  needs('file modes and owners')
  fs.chmodSync(tmpdir(), 0o711)
  const { before, lockedLate, files, restored, undone } = await startChild(['unprivileged', scratchFolder()]).ended
  expect(lockedLate).toMatch(/^Permission is denied .* Nothing was changed\.$/)
  expect(files).toMatchObject([
    { path: 'free', refusal: null },
    { path: 'locked/a', refusal: expect.stringMatching(/locked is read-only/) },
    { path: 'locked/new/b', refusal: expect.stringMatching(/locked is read-only/) },
    { path: 'secret', refusal: expect.stringMatching(/permission is denied/) },
    { path: 'read-only', refusal: null, warnings: ['The file on disk is read-only.'] },
  ])
  expect(restored).toEqual({ ...before, 'read-only': '444 new' })
  expect(undone).toEqual(before)
})
