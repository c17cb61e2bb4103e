// The recorder, with the mouse alone.
import { chmodSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { put } from '../src/main/codecs/claude-code/testing/transcripts.ts'
import { newRun, numbered } from '../src/main/engine/testing/runs.ts'
import { recordedSession } from '../src/main/recorder/testing/sessions.ts'
import { needs } from '../src/main/testing/system.ts'
import { expect, test } from './support/test.ts'

test('an unknown file offers the recorder, whose switch shows its change and asks', async ({
  start,
  folder,
  home,
}, info) => {
  const settings = put(join(home, '.claude/settings.json'), '{ "model": "mine" }')
  const run = newRun({ 'large.js': numbered(40) }, { folder })
  run.prompt('ask', 'Tidy up')
  run.edit('blind', 'large.js', 'line 9\n', 'new\n', true)
  const w = await start([run.finish().path])
  await w.tab(/Changes/)
  await w.button('Set up the recorder…').click()
  const toggle = w.page.getByRole('switch', { name: 'Record what agents do to files' })
  await toggle.click()
  await expect(w.dialog).toContainText(/settings.json.*UserPromptSubmit/)
  await w.page.screenshot({ path: info.outputPath('preview.png') })
  expect(readFileSync(settings, 'utf8')).toBe('{ "model": "mine" }')
  await w.button('Turn on').click()
  await expect(toggle).toBeChecked()
  await w.page.screenshot({ path: info.outputPath('recorder.png') })
  expect(readFileSync(settings, 'utf8')).toContain('backtrail-hook')
  await toggle.click()
  await w.button('Turn off').click()
  await expect(toggle).not.toBeChecked()
  expect(readFileSync(settings, 'utf8')).toBe('{ "model": "mine" }')
})

test('untracked work that rm -rf took comes back, and gaps and edits by hand are shown', async ({
  start,
  folder,
}, info) => {
  const session = recordedSession(
    {
      'drafts/plan.md': '# Plan\n\nA week of work.\n',
      'notes.md': 'old\n',
      '.gitignore': 'node_modules',
      'node_modules/a.js': '',
    },
    { folder },
  )
  await session.prompt('ask', 'Clean up the project')
  await session.bash('wipe', 'rm -rf drafts node_modules')
  session.byHand('echo mine > notes.md')
  await session.bash('look', 'true')
  await session.say('done')
  await session.prompt('more', 'Build it')
  await session.bash('missed', 'touch built', { hooks: [] })
  await session.say('built')
  const w = await start([session.finish()])
  await w.page.getByRole('button', { name: /^(Details|\d more)$/ }).click()
  await expect(w.dialog).toContainText('It missed 1 call')
  await expect(w.page.getByRole('list', { name: 'Gaps in the recording' })).toContainText(
    'node_modules Files that can be rebuilt',
  )
  await w.page.getByRole('list', { name: 'Gaps in the recording' }).getByRole('button').click()
  await expect(w.cursor).toContainText('touch built')
  await w.step(/Clean up/).click()
  await w.tab(/Changes/)
  await w.button('Turn').click()
  await expect(w.page.getByRole('article', { name: 'notes.md' })).toContainText('outside the agent’s tool calls')
  await w.page.screenshot({ path: info.outputPath('changes.png') })
  await w.button('Revert turn…').click()
  await w.button('Create 1 file').click()
  await w.button('Done').click()
  expect(['drafts/plan.md', 'notes.md'].map(session.onDisk)).toEqual(['# Plan\n\nA week of work.\n', 'mine\n'])
})

test('the window repairs the launcher, and Home and the history say that no snapshots were taken', async ({
  start,
  folder,
  home,
}, info) => {
  needs('executable shell scripts')
  const session = recordedSession({ 'notes.md': 'old\n' }, { folder })
  const launcher = join(session.state, 'backtrail-hook')
  const hooks = { Stop: [{ hooks: [{ type: 'command', command: `${launcher} claude-code` }] }] }
  put(join(home, '.claude/settings.json'), JSON.stringify({ hooks }))
  chmodSync(put(launcher, '#!/bin/sh\n/gone/node hook.js "$@" >/dev/null\n'), 0o700)
  await session.prompt('ask', 'Clean up the project')
  await session.bash('wipe', 'rm notes.md')
  await session.say('done')
  session.finish()
  rmSync(join(session.state, 'vault'), { recursive: true })
  const w = await start([])
  await expect(w.page.getByRole('region', { name: 'Recorder' })).toContainText('could not start Backtrail')
  expect(readFileSync(launcher, 'utf8')).not.toContain('/gone/node')
  await w.page.screenshot({ path: info.outputPath('home.png') })
  await w.page.locator('button.run').click()
  await expect(w.page.getByText(/took no snapshots of this history/)).toContainText('could not start Backtrail')
  await w.page.screenshot({ path: info.outputPath('history.png') })
})

test('an ignored file’s diff starts folded, and a bundle holds unchanged files only when asked', async ({
  start,
  folder,
}, info) => {
  const files = { '.gitignore': '.env\n', '.env': 'WORD=swordfish\n', 'app.js': 'listen(1)\n', 'plan.md': '# Plan\n' }
  const session = recordedSession(files, { folder })
  await session.prompt('ask', 'Change the port')
  await session.bash('port', 'echo PORT=2 >> .env && echo "listen(2)" > app.js')
  await session.say('done')
  const w = await start([session.finish()])
  await w.tab(/Changes/)
  const ignored = w.page.getByRole('article', { name: '.env' })
  await expect(w.page.getByRole('article', { name: 'app.js' })).toContainText('listen(2)')
  await expect(ignored).not.toContainText('swordfish')
  await w.page.screenshot({ path: info.outputPath('folded.png') })
  await ignored.getByRole('button', { name: 'Show diff' }).click()
  await expect(ignored).toContainText('swordfish')

  await w.press('ControlOrMeta+E')
  await w.page.getByRole('radio', { name: /Bundle/ }).click()
  await expect(w.dialog).toContainText('2 files that the history did not change')
  await w.page.screenshot({ path: info.outputPath('bundle.png') })
  await w.dialog.getByRole('checkbox', { name: /unchanged files/ }).check()
  await expect(w.dialog).toContainText('1 private file')
  await expect(w.dialog).not.toContainText('did not change')
})

test('with no agent found, the switch offers a choice of agents', async ({ start, home }, info) => {
  const w = await start()
  await w.settings('Recorder')
  await w.page.getByRole('switch', { name: 'Record what agents do to files' }).click()
  await expect(w.dialog).toContainText('Which agent do you want to record?')
  await w.page.screenshot({ path: info.outputPath('choice.png') })
  await w.button('Claude Code').click()
  await expect(w.dialog).toContainText('UserPromptSubmit')
  await w.button('Turn on').click()
  await expect(w.page.getByRole('switch', { name: 'Claude Code' })).toBeChecked()
  expect(readFileSync(join(home, '.claude/settings.json'), 'utf8')).toContain('backtrail-hook')
})
