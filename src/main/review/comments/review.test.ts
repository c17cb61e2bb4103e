import fs from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { newRun, numbered } from '../../engine/testing/runs.ts'
import { TOKEN } from '../../findings/testing/runs.ts'
import { applyTicked } from '../../restore/testing/world.ts'
import { newEngine } from '../../testing/engine.ts'
import { withViewed } from '../../vault/review-notes.ts'
import { changeSetOf, pairIn } from '../changes/change-set.ts'
import { hunkOrigins } from '../changes/hunk-origins.ts'
import { reviewState } from './review-state.ts'

const HISTORY = { of: 'history' }

async function opened(run) {
  const engine = newEngine()
  const { id, path } = run.finish()
  const open = () => engine.open(id, [path])
  const { files } = await open()
  return {
    files,
    async state(scope, review, isRunning = false) {
      const { pairs } = await changeSetOf(files, scope)
      return reviewState(files.tree, pairs, { comments: [], viewed: [], ...review }, isRunning)
    },
    async origins(name, scope = HISTORY) {
      const hunks = await hunkOrigins(files, scope, pairIn(await changeSetOf(files, scope), name))
      return hunks.map((hunk) => hunk.map(({ step, prompt }) => `${prompt.node}/${step.node}`))
    },
    async comment(place, text, fields) {
      const comment = { ...(await engine.commentAt(await open(), place, text)), ...fields }
      await (await engine.keeping()).changeNotes(id, [path], { comments: [comment] })
      return comment
    },
    revert: async (node) =>
      applyTicked(await engine.planRevert(await open(), { scope: { of: 'node', node }, files: [], folder: null })),
    prompt: async () => engine.reviewPrompt(await open()),
  }
}

function twoFiles(options) {
  const run = newRun({ 'a.js': numbered(40), 'b.js': numbered(5, 'b') }, options)
  run.prompt('first')
  run.edit('top', 'a.js', 'line 2\n', 'two\nand a half\n')
  run.edit('low', 'a.js', 'line 30\n', 'thirty\n')
  run.edit('other', 'b.js', 'b 3', 'bee')
  return run
}

const viewedFiles = ({ files }) => files.filter(({ isViewed }) => isViewed).map(({ path }) => path)
const viewAll = ({ files }, viewed = []) => files.reduce((all, change) => withViewed(all, change, true), viewed)

test('a file that changes again is unviewed, until what came since is viewed too', async () => {
  const run = twoFiles()
  const earlier = await opened(run)
  const first = await earlier.state(HISTORY)
  expect([viewedFiles(first), first.lastCompleteNode]).toEqual([[], 'other'])
  expect((await earlier.state(HISTORY, {}, true)).lastCompleteNode).toBe('low')
  const since = { of: 'since', node: 'other' }
  expect((await earlier.state(since)).files).toEqual([])

  run.prompt('second')
  run.edit('again', 'a.js', 'line 10\n', 'ten\n')
  const { state } = await opened(run)
  expect(viewedFiles(await state(HISTORY, { viewed: viewAll(first) }))).toEqual(['b.js'])
  const rest = await state(since)
  expect(rest.files.map(({ path }) => path)).toEqual(['a.js'])
  expect(viewedFiles(await state(HISTORY, { viewed: viewAll(rest) }))).toEqual([])
  const viewed = viewAll(rest, viewAll(first))
  const whole = await state(HISTORY, { viewed })
  expect(viewedFiles(whole)).toEqual(['a.js', 'b.js'])
  expect(viewedFiles(await state(HISTORY, { viewed: withViewed(viewed, whole.files[0], false) }))).toEqual(['b.js'])
})

test('a file whose content is not known is unviewed by one more edit', async () => {
  const run = newRun({ 'a.js': numbered(40) })
  run.prompt('first')
  run.edit('one', 'a.js', 'line 2\n', 'two\n', true)
  const viewed = viewAll(await (await opened(run)).state(HISTORY))
  expect(viewedFiles(await (await opened(run)).state(HISTORY, { viewed }))).toEqual(['a.js'])
  run.edit('two', 'a.js', 'line 30\n', 'thirty\n', true)
  const later = await opened(run)
  expect(viewedFiles(await later.state(HISTORY, { viewed }))).toEqual([])
  expect(await later.origins('a.js')).toEqual([['first/one'], ['first/two']])
})

test('a comment follows its lines, and has no place once they are rewritten', async () => {
  const run = twoFiles()
  const { comment } = await opened(run)
  const comments = [await comment('a.js:31', 'Why?'), await comment('a.js:2-3', 'No.')]
  run.edit('again', 'a.js', 'two\nand a half\n', 'two\n')
  const { lines } = await (await opened(run)).state(HISTORY, { comments })
  expect(comments.map(({ id }) => lines[id])).toEqual([30, null])
})

test.each([
  ['LF', (text) => text],
  ['a BOM and CRLF', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
])('the prompt has the open comments at their lines on disk, and what was reverted, with %s', async (_, form) => {
  const run = twoFiles({ form })
  run.write('make', 'new.js', 'one\n')
  run.edit('grow', 'new.js', 'one\n', 'one\n```\n')
  const { comment, revert, prompt } = await opened(run)
  expect(await prompt()).toEqual({ text: '', comments: 0, reverted: 0 })
  await comment('b.js:3', 'Done already.', { resolved: true })
  await comment('a.js:31-32', 'Use a digit.\x1b[2J')
  for (const node of ['top', 'other', 'grow']) await revert(node)
  const { text, ...counts } = await prompt()
  expect(counts).toEqual({ comments: 1, reverted: 3 })
  expect(text).toContain('a.js:30-31\n```\nthirty\nline 31\n```\nUse a digit.\n')
  expect(text).toMatch(/a\.js: I reverted part of your change.*\n```diff\n line 1\n-two\n-and a half\n\+line 2\n/)
  expect(text).toContain('b.js: I reverted your whole change.')
  expect(text).toMatch(/new\.js: It has changed since.*\n````diff\n one\n-```\n````$/)
  expect(text).not.toContain('Done already')

  fs.rmSync(run.cwd, { recursive: true })
  expect(await prompt()).toMatchObject({ text: expect.stringContaining('a.js:31-32\n'), reverted: null })
})

test('the prompt quotes no ignored file', async () => {
  const run = newRun({ '.gitignore': '.env\n', '.env': 'WORD=old\n' })
  run.prompt('first')
  run.edit('set', '.env', 'old', 'open-sesame')
  const { comment, prompt } = await opened(run)
  await comment('.env:1', 'Not this one.')
  fs.appendFileSync(join(run.cwd, '.env'), 'MORE=hush\n')
  const { text } = await prompt()
  expect(text).toContain('.env:1\nNot this one.')
  expect(text).not.toMatch(/sesame|hush/)
})

test('the prompt masks a secret in a quoted line, and one that the user has put into the file since', async () => {
  const run = newRun({ 'config.js': 'url = 1\nkey = TODO\n' })
  run.prompt('first')
  run.edit('set', 'config.js', 'url = 1', `old = '${TOKEN}'`)
  const { comment, prompt } = await opened(run)
  await comment('config.js:1', 'Not here.')
  fs.appendFileSync(join(run.cwd, 'config.js'), `mine = '${TOKEN.replace('Z', 'Y')}'\n`)
  const { text } = await prompt()
  expect(text).toContain("```\nold = '[masked secret 1]'\n```\nNot here.")
  expect(text).toContain("+mine = '[masked secret 2]'")
  expect(text).not.toContain('ghp_')
})

test('each hunk names the steps that wrote or removed its lines, and none for a change by hand', async () => {
  const run = twoFiles()
  run.byHand('a.js', 'line 20\n', 'mine\n')
  run.prompt('second')
  run.read('look', 'a.js')
  run.edit('cut', 'a.js', 'line 11\n', '')
  run.edit('near', 'a.js', 'line 31\n', 'thirty-one\n')
  run.move('move', 'b.js', 'c.js')
  run.edit('moved', 'c.js', 'b 5', 'five')
  const { origins } = await opened(run)
  expect(await origins('a.js')).toEqual([['first/top'], ['second/cut'], [], ['first/low', 'second/near']])
  expect(await origins('a.js', { of: 'turn', node: 'second' })).toEqual([['second/cut'], ['second/near']])
  expect(await origins('c.js')).toEqual([['first/other', 'second/moved']])
})
