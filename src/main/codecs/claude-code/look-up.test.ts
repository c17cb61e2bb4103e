import { join } from 'node:path'
import { expect, test } from 'vitest'
import { placeAt } from '../../library/discover.ts'
import { claudeCode } from './index.ts'
import { linesOf, prompt, put, reply, SESSION, sessionOf } from './testing/transcripts.ts'

const WORKTREE = '/dev/shop/.claude/worktrees/fix'
const named = (cwd) => cwd.replace(/[^A-Za-z0-9]/g, '-')
const relocated = (relocatedCwd) => ({ type: 'relocated', relocatedCwd })
const inWorktree = (originalCwd) => ({ type: 'worktree-state', worktreeSession: { originalCwd } })
const LONG_REPLY = reply('long', 'x'.repeat(200_000))

/** Returns the `folders` that find the session and its subagent. No folder may find only one of the two. */
async function finding(folders, records, cwd, folder) {
  const { home, project } = sessionOf([prompt('p', 'Go'), ...records], { cwd, folder })
  put(join(project, SESSION, 'subagents/agent-a1.jsonl'), linesOf([prompt('p', 'Go')], '/elsewhere').join(''))
  const found = []
  for (const path of folders) {
    const refs = await claudeCode.lookUp(claudeCode.detect(placeAt(home)), { path, names: new Set() })
    if (refs.length === 0) continue
    expect(refs.map(({ id }) => id).sort()).toEqual([SESSION, 'a1'])
    found.push(path)
  }
  return found
}

const NEARBY = ['/dev', '/dev/shop', '/dev/shop/api', WORKTREE, '/dev/shop-2', '/dev/mill', '/dev/yard']

test.each([
  [
    'enters a worktree',
    [relocated(WORKTREE), inWorktree('/dev/shop')],
    '/dev/shop',
    named(WORKTREE),
    ['/dev/shop', WORKTREE],
  ],
  ['starts in a worktree', [], WORKTREE, named(WORKTREE), ['/dev/shop', WORKTREE]],
  [
    'starts in a worktree, from a subfolder',
    [inWorktree('/dev/shop/api')],
    WORKTREE,
    named(WORKTREE),
    ['/dev/shop', '/dev/shop/api', WORKTREE],
  ],
  [
    'moves twice',
    [relocated('/dev/mill'), LONG_REPLY, relocated('/dev/yard')],
    '/dev/shop',
    '-dev-yard',
    ['/dev/shop', '/dev/mill', '/dev/yard'],
  ],
  [
    'moves, in a folder that the user named',
    [LONG_REPLY, relocated('/dev/mill')],
    '/dev/shop',
    'work',
    ['/dev/shop', '/dev/mill'],
  ],
  [
    'only passes through a folder in its shell',
    [reply('r', 'Done', {}, { cwd: '/dev/mill' })],
    '/dev/shop',
    '-dev-shop',
    ['/dev/shop'],
  ],
  [
    'only speaks of a move',
    [reply('r', [relocated('/dev/mill')]), relocated('/dev/yard')],
    '/dev/shop',
    '-dev-yard',
    ['/dev/shop', '/dev/yard'],
  ],
])('a session that %s is found from each of its base folders', async (_how, records, cwd, folder, expected) => {
  expect(await finding(NEARBY, records, cwd, folder)).toEqual(expected)
})

test.each([
  ['c:\\dev\\shop', 'C:\\dev\\shop'],
  ['C:\\dev\\shop\\.claude\\worktrees\\fix', 'c:\\dev\\shop'],
  ['/dev/café'.normalize('NFD'), '/dev/café'.normalize('NFC')],
  ['/dev/café'.normalize('NFC'), '/dev/café'.normalize('NFD')],
])('a session of %s is found from %s', async (cwd, opened) => {
  expect(await finding([opened], [], cwd)).toEqual([opened])
})
