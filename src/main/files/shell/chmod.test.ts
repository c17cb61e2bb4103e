import fs from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { reviewOf } from '../../recorder/testing/reviews.ts'
import { recordedSession } from '../../recorder/testing/sessions.ts'
import { modeAfter } from './chmod.ts'
import { shellEffects } from './effects.ts'

test.each([
  ['chmod +x a', '', 'executable'],
  ['chmod -v ug+rx a; ls', '', 'executable'],
  ['chmod -x a', '', 'not executable'],
  ['chmod 4700 a', '', 0o700],
  ['chmod +x a', null, undefined],
  ['chmod +x a; ls', 'chmod: Operation not permitted', undefined],
  ['chmod +x a || true', '', undefined],
  ['chmod go+x a', '', undefined],
  ['chmod +X a', '', undefined],
  ['chmod u+x,u-x a', '', undefined],
  ['chmod +x *.sh', '', undefined],
  ['chmod --reference=b a', '', undefined],
])('`%s` with the output %j gives the mode %s', (command, output, newMode) => {
  const changes = shellEffects({ command, cwd: '/p', output }).filter(({ changesMode }) => changesMode)
  expect(changes.map((change) => change.newMode)).toEqual([newMode])
})

test('a private file that becomes executable stays private', () => {
  expect([modeAfter('executable', 0o600), modeAfter('executable')]).toEqual([0o700, 0o755])
})

test.skipIf(process.platform === 'win32')('a restore follows `chmod`, and warns where it cannot', async () => {
  const session = recordedSession({}, { isRecorded: false })
  await session.prompt('turn')
  await session.write('script', 'run.sh', 'echo hello\n')
  await session.write('notes', 'docs/notes', 'hello\n')
  await session.bash('chmod', 'chmod +x run.sh docs')
  await session.say('done')
  const { restore } = await reviewOf(session)
  const warned = ({ files }) => files.filter(({ warnings }) => /permissions/.test(warnings)).map(({ path }) => path)
  const copy = join(session.folder, 'copy')
  expect(warned(await restore('chmod', copy))).toEqual(['docs/notes'])
  expect(['run.sh', 'docs/notes'].map((name) => fs.statSync(join(copy, name)).mode & 0o100)).toEqual([0o100, 0])
  expect(warned(await restore('notes'))).toContain('run.sh')
})
