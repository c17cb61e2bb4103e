import fs from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { bash, create, header, prompt, reply, SESSION, step, writeSession } from '../codecs/copilot/testing/sessions.ts'
import { write } from '../library/testing/libraries.ts'
import { newUser } from '../testing/command.ts'
import { fingerprint } from '../testing/fixtures.ts'

const ROOT = join(import.meta.dirname, '../../..')
const SKILL = fs.readFileSync(join(ROOT, 'resources/skills/backtrail/SKILL.md'), 'utf8')

test('`skill` prints the skill, which has the fields that agents need', async () => {
  expect(await newUser().run('skill')).toMatchObject({ code: 0, out: SKILL, err: '' })
  expect(parse(SKILL.split('---')[1])).toEqual({ name: 'backtrail', description: expect.stringMatching(/^.{1,1024}$/) })
})

test('each command in the skill finds what it should, and changes nothing in the project', async () => {
  const user = newUser()
  const project = join(user.folder, 'shop')
  write(join(project, 'cart.js'), 'round(total)\n')
  const events = [
    header(SESSION, project),
    prompt('ask', 'Round the total'),
    step('made', create('cart.js', 'round(total)\n')),
    step('removed', bash('rm notes.md', ['notes.md'])),
    reply('end'),
  ]
  writeSession(events, { home: user.home, project, backups: { ask: { 'notes.md': ['my notes\n', null] } } })
  const before = fingerprint(project)

  async function outputs(block, values) {
    const printed = []
    for (const line of block.trim().split('\n')) {
      const filled = line.replace(/ +#.*/, '').replace(/\b[A-Z]{2,}\b/g, (name) => ({ ID: '5e55', ...values })[name])
      const { code, out, err } = await user.inShell(`cd shop && ${filled.replace(/^backtrail/, '"$@"')}`)
      expect(code, `${filled}: ${err}`).toBe(0)
      printed.push(out)
    }
    return printed
  }
  const containing = (...texts) => texts.map((text) => expect.stringContaining(text))
  const [recall, recover, ...others] = [...SKILL.matchAll(/```sh\n([^`]+)```/g)].map(([, block]) => block)
  expect(await outputs(recall, { WORDS: 'total round', NODE: 'made', FILE: 'cart.js', LINE: 1 })).toEqual(
    containing(SESSION, 'create cart.js', 'notes.md', '+round(total)', `${SESSION} made`, 'Round the total'),
  )
  expect(await outputs(recover, { NODE: 'removed', FILE: 'notes.md' })).toEqual(
    containing(`${SESSION} removed`, 'my notes\n', 'dry run'),
  )
  expect([others, fingerprint(project)]).toEqual([[], before])
})
