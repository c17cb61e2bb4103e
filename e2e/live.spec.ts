// A history that another process writes while it is open.
import { spawn } from 'node:child_process'
import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { linesOf, prompt, reply, sessionOf, toolCall } from '../src/main/codecs/claude-code/testing/transcripts.ts'
import { test as base, expect } from './support/test.ts'

const APPEND_INPUT = `process.stdin.pipe(require('node:fs').createWriteStream(process.argv[1], { flags: 'a' }))`
const STEPS_AT_FIRST = 60
const steps = Array.from({ length: STEPS_AT_FIRST + 5 }, (_, n) => toolCall(`s${n}`, 'Bash', { command: `step-${n}.` }))
const records = [prompt('p', 'Keep going'), ...steps, reply('end', 'All done', { stop_reason: 'end_turn' })]

const test = base.extend({
  async live({ start, home }, use) {
    const { path } = sessionOf(records.slice(0, 1 + STEPS_AT_FIRST), { home: join(home, '.claude') })
    const toCome = linesOf(records).slice(1 + 2 * STEPS_AT_FIRST)
    const writer = spawn(process.execPath, ['-e', APPEND_INPUT, path])
    const w = await start([path])
    await expect(w.cursor).toContainText('step-59.')
    await use({
      ...w,
      path,
      /** The next step's two lines. */
      take: () => toCome.splice(0, 2).join(''),
      append: (text) => writer.stdin.write(text),
    })
    writer.kill()
  },
})

test('it grows, shows as running, and is followed only at its end', async ({ live: w }) => {
  w.append(w.take())
  await expect(w.cursor).toContainText('step-60.')
  await expect(w.page.locator('.history-header .state')).toHaveText('running')
  await expect(w.library.getByRole('img', { name: 'running' })).toBeVisible()

  await w.press('Shift+ArrowLeft')
  await expect(w.cursor).toContainText('Keep going')
  w.append(w.take())
  await expect(w.timeline).toHaveAttribute('aria-valuemax', '63')
  await expect(w.cursor).toContainText('Keep going')

  await w.press('Shift+ArrowRight')
  await expect(w.cursor).toContainText('step-61.')
  await w.graph.hover()
  await w.page.mouse.wheel(0, -5000)
  await expect(w.step(/Keep going/)).toBeInViewport()
  w.append(w.take())
  await expect(w.timeline).toHaveAttribute('aria-valuemax', '64')
  await expect(w.step(/Keep going/)).toBeInViewport()

  await w.press('Shift+ArrowRight')
  await expect(w.step(/step-62/)).toBeInViewport()
  await w.page.mouse.wheel(0, -5000)
  await expect(w.step(/Keep going/)).toBeInViewport()
  // The cursor is there already.
  await w.press('Shift+ArrowRight')
  await expect(w.step(/step-62/)).toBeInViewport()
  await w.page.mouse.wheel(0, -5000)
  await expect(w.step(/Keep going/)).toBeInViewport()

  await w.press('2')
  await expect(w.panel('Conversation').getByText('step-62.')).toBeInViewport()
  w.append(w.take() + w.take() + w.take())
  await expect(w.panel('Conversation').getByText('All done')).toBeInViewport()
  await expect(w.page.locator('.history-header .state')).toHaveText('complete')
})

test('a half-written last line is not damage', async ({ live: w }) => {
  const whole = w.take()
  const next = w.take()
  w.append(whole + next.slice(0, 40))
  await expect(w.cursor).toContainText('step-60.')
  await expect(w.page.getByRole('region', { name: 'Damage' })).toHaveCount(0)
  w.append(next.slice(40))
  await expect(w.cursor).toContainText('step-61.')
  await expect(w.page.getByRole('region', { name: 'Damage' })).toHaveCount(0)
})

test('a file that is cut short is read again, and that is said', async ({ live: w }) => {
  writeFileSync(w.path, linesOf(records.slice(0, 4)).join(''))
  await expect(w.page.getByRole('region', { name: 'Changed on disk' })).toContainText('rewritten or cut short')
  await expect(w.graph.getByRole('option')).toHaveCount(4)
})

test('a file that is rewritten at the same length is read again', async ({ live: w }) => {
  writeFileSync(w.path, readFileSync(w.path, 'utf8').replace('Keep going', 'Stop there'))
  await expect(w.page.getByRole('region', { name: 'Changed on disk' })).toContainText('rewritten or cut short')
  await expect(w.title).toHaveText('Stop there')
})

test('a file that is deleted is said to be', async ({ live: w }) => {
  rmSync(w.path)
  await expect(w.page.getByRole('region', { name: 'Changed on disk' })).toContainText('deleted while it was open')
  await w.press('ArrowLeft')
  await expect(w.cursor).toContainText('step-58.')
})
