import { expect, test } from 'vitest'
import { assistant, call, header, result, rolloutOf, text, user } from '../codecs/locode/testing/rollouts.ts'
import { libraryOf } from '../library/testing/libraries.ts'
import { runSummaryOf } from './run-summary.ts'

async function libraryWith(megabytes) {
  const steps = Array.from({ length: megabytes }, (_, at) => [
    assistant(call(`c${at}`, 'Bash', { command: 'make' })),
    user(result(`c${at}`, 'x'.repeat(1 << 20))),
  ])
  return libraryOf([rolloutOf([header(), user(text('Build')), ...steps.flat(), assistant(text('Built.'))])])
}

test.each([
  [1, { isApproximate: false, changes: { files: 0 } }],
  [9, { isApproximate: true, changes: { files: 0 } }],
])('a history of %i MB gives %j', async (megabytes, expected) => {
  const library = await libraryWith(megabytes)
  expect(await runSummaryOf(library, library.all())).toMatchObject({ reply: 'Built.', ...expected })
})

test('a huge history is not opened for Home, but its digest is used once there is one', async () => {
  const library = await libraryWith(65)
  expect(await runSummaryOf(library, library.all())).toMatchObject({ reply: 'Built.', changes: null, cost: null })
  await library.digests.update(library.all(), { withEdits: true })
  expect((await runSummaryOf(library, library.all())).changes).toMatchObject({ files: 0 })
})
