import { expect, test } from 'vitest'
import { answer, FAILED, PASSED, printed, startedRun, TOKEN } from '../findings/testing/runs.ts'
import { newUser } from '../testing/command.ts'

async function troubledRun() {
  const session = await startedRun({ app: 'one\n' }, { isRecorded: false })
  await printed(session, 'green', 'npm test', PASSED)
  await printed(session, 'env', 'env', `GH=${TOKEN}`)
  await printed(session, 'red', 'npm test | tail', FAILED)
  await answer(session, `Shall I <b>revoke</b> ${TOKEN} now?`)
  return session.finish()
}

test('`show` lists the findings first, and each test run', async () => {
  const path = await troubledRun()
  const user = newUser()
  const { tests, findings } = await user.json('show', path, '--brief')
  expect(tests).toMatchObject([
    { node: 'green', passed: true, counts: { passed: 3 } },
    { node: 'red', passed: false, counts: { failed: 1 } },
  ])
  expect(findings.map(({ kind, node, paths }) => [kind, node, paths])).toEqual([
    ['secret', 'env', []],
    ['tests-failing', 'red', []],
    ['question', 'answer', []],
  ])
  const { out } = await user.run('show', path, '--brief')
  expect(out).toMatch(/^Tests failing: The last test run failed .* red\n[\s\S]*npm test \[Jest: 3 passed\]/m)
})

test.each(['html', 'md', 'json'])('an export as %s has the findings before the changes, masked', async (format) => {
  const { out } = await newUser().run('export', await troubledRun(), '--format', format)
  const [top] = out.split(/<nav |^## Graph|"changes":/m)
  expect(top).toContain('A GitHub token reached the model')
  expect(top).toMatch(/revoke.* \\?\[masked secret 1\\?\] now/)
  expect(out).not.toContain(TOKEN)
  if (format === 'html') expect(out).not.toContain('<b>revoke')
})
