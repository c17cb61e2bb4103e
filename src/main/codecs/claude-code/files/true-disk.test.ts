// Random work on a model of a disk, recorded as Claude Code would. What is offered is compared with that disk.

import { appendFileSync, readFileSync, writeFileSync } from 'node:fs'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { editingOf } from '../../../files/edit-list.ts'
import { changesAt, pairsAt } from '../../../review/files/at-node.ts'
import { propertyRuns } from '../../../testing/codec-suite.ts'
import { openIn } from '../../../testing/fixtures.ts'
import { filesOf, snapshotOf } from '../../../testing/states.ts'
import { claudeCode } from '../index.ts'
import { bashCall, editCall, readCall, writeCall } from '../testing/file-calls.ts'
import { checkpoint, prompt, sessionOf } from '../testing/transcripts.ts'

const textOf = (tag) =>
  Array.from({ length: 24 }, (_, line) => `${line % 5 ? '' : '\t'}${tag} line ${line};\n`).join('')
const lineIn = (text, number) => text.split('\n')[number % 24].trim()

/** Each gives the records of one move on the file `path`, and the file's text after it. */
const MOVES = {
  read: (id, path, text) => [readCall(id, path, text), text],
  partialRead: (id, path, text, number) => [readCall(id, path, text, 1 + (number % 20), 3), text],
  edit: (id, path, text, number) => [
    editCall(id, path, text, lineIn(text, number), `${id};`, path === 'large'),
    text.replace(lineIn(text, number), `${id};`),
  ],
  write: (id, path, text) => [writeCall(id, path, text, textOf(id)), textOf(id)],
  sed: (id, path, text, number) => [
    bashCall(id, `sed -i -f script ${path}`),
    text.replace(lineIn(text, number), `${id};`),
  ],
  remove: (id, path) => [bashCall(id, `rm ${path}`), undefined],
  test: (id, _, text) => [bashCall(id, 'npm test'), text],
  // Nothing names a small file here, since its next edit holds all of it.
  script: (id, path, text, number) => [
    bashCall(id, path === 'large' ? './tidy .' : 'make'),
    text.replace(lineIn(text, number), `${id};`),
  ],
}
const anyMove = fc.tuple(
  fc.constantFrom(...Object.keys(MOVES), 'edit', 'edit', 'prompt'),
  fc.constantFrom('small', 'large'),
  fc.nat(),
)

function play(moves, hasCheckpoints) {
  let disk = { small: textOf('small'), large: textOf('large') }
  const records = []
  const backups = {}
  const disks = new Map()
  for (const [index, [name, path, number]] of [['prompt'], ...moves].entries()) {
    const id = `move${index}`
    if (name === 'prompt') {
      const tracked = Object.entries(disk).map(([file, text]) => [
        file,
        text === undefined ? null : `${file}@v${index}`,
      ])
      for (const [file, backup] of tracked) if (backup) backups[backup] = disk[file]
      records.push(prompt(id, 'Go on'), hasCheckpoints ? checkpoint(id, Object.fromEntries(tracked)) : [])
    } else {
      const [calls, text] = MOVES[disk[path] === undefined ? 'write' : name](id, path, disk[path], number)
      records.push(calls)
      disk = { ...disk, [path]: text }
    }
    disks.set(id, disk)
  }
  return { ...sessionOf(records, { backups }), disks }
}

test('a file offered without doubt is the disk’s, and one in doubt is a state that it had', async () => {
  let sure = 0
  const isTrue = fc.asyncProperty(
    fc.array(anyMove, { maxLength: 25, size: 'max' }),
    fc.boolean(),
    async (moves, hasCheckpoints) => {
      const { path, disks } = play(moves, hasCheckpoints)
      const history = await openIn(claudeCode, path)
      for (const [id, disk] of disks) {
        for (const file of (await snapshotOf(history, id, 'after'))?.files ?? []) {
          const text = file.kind === 'absent' ? undefined : String(await file.read())
          const allowed = file.doubt ? [...disks.values()] : [disk]
          expect(
            allowed.map((each) => each[file.path]),
            `${file.path} after ${id}`,
          ).toContain(text)
          sure += Number(!file.doubt)
        }
      }
    },
  )
  await fc.assert(isTrue, propertyRuns(300))
  expect(sure).toBeGreaterThan(1000)
})

const anyWork = [fc.array(anyMove, { maxLength: 15, size: 'max' }), fc.boolean()] as const

test('the shortcut to a step’s changes finds all that a look at every file does', async () => {
  const listed = (pairs) => pairs.flatMap(({ change, path }) => (change ? `${change} ${path}` : []))
  const isSame = fc.asyncProperty(...anyWork, async (moves, hasCheckpoints) => {
    const files = await filesOf(await openIn(claudeCode, play(moves, hasCheckpoints).path))
    for (const { id } of files.tree.nodes)
      expect(listed(await changesAt(files, id))).toEqual(listed(await pairsAt(files, id)))
  })
  await fc.assert(isSame, propertyRuns(150))
})

async function editsBothWays(path) {
  const files = await filesOf(await openIn(claudeCode, path))
  const quick = await claudeCode.digest({ path }, true)
  const described = (edits) =>
    edits.map(({ node, path, change, unsure }) => `${node} ${unsure ? 'perhaps' : change} ${path}`).sort()
  return [described(quick.editing.edits), described((await editingOf('id', files.root, files)).edits)]
}

test('the quick digest lists the edits that the file history does', async () => {
  const isSame = fc.asyncProperty(...anyWork, async (moves, hasCheckpoints) => {
    const [quick, full] = await editsBothWays(play(moves, hasCheckpoints).path)
    expect(quick).toEqual(full)
  })
  await fc.assert(isSame, propertyRuns(150))
})

test('the quick digest lists a file that was only read before its folder was removed, and then written again', async () => {
  const { path } = sessionOf([
    prompt('p', 'Go on'),
    readCall('read', 'notes/plan.md', 'plan\n'),
    bashCall('remove', 'rm -rf notes'),
    bashCall('write', "cat > notes/plan.md <<'END'\nnew\nEND"),
  ])
  const [quick, full] = await editsBothWays(path)
  expect(full).toEqual(['remove deleted notes/plan.md', 'write added notes/plan.md'])
  // The folder itself stands for the files that other histories have changed in it.
  expect(quick).toEqual(['remove deleted notes', ...full])
})

test('the quick digest lists a moved file as the file history does', async () => {
  const { path } = sessionOf([prompt('p', 'Go on'), readCall('read', 'a.md', 'a\n'), bashCall('move', 'mv a.md b.md')])
  const [quick, full] = await editsBothWays(path)
  expect(quick).toEqual(['move deleted a.md', 'move modified b.md'])
  expect(full).toEqual(quick)
})

async function everyState(path) {
  const history = await openIn(claudeCode, path)
  const { graph } = history
  const states = []
  for (const { id } of graph.nodes) {
    const { files = [], unknown } = (await snapshotOf(history, id, 'after')) ?? {}
    for (const { path, origin, doubt, read } of files) states.push([path, origin, doubt, await read().catch(String)])
    states.push(unknown?.map(({ changesSince: _calls, ...file }) => file))
  }
  return states
}

test('a session that is followed line by line ends with the files of one that is read whole', async () => {
  const isSame = fc.asyncProperty(...anyWork, async (moves, hasCheckpoints) => {
    const { path } = play(moves, hasCheckpoints)
    const [first, ...rest] = readFileSync(path, 'utf8').split(/(?<=\n)/)
    writeFileSync(path, first)
    for (const line of rest) {
      await everyState(path)
      appendFileSync(path, line)
    }
    expect(await everyState(path)).toEqual(await everyState(play(moves, hasCheckpoints).path))
  })
  await fc.assert(isSame, propertyRuns(40))
})
