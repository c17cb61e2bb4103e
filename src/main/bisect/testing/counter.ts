// A session that edits `count` again and again, in a project whose check fails once the count is past a limit.

import { bashCall } from '../../codecs/claude-code/testing/file-calls.ts'
import { GIT_INIT } from '../../files/git/testing/repositories.ts'
import { settle } from '../../fork/testing/shop.ts'
import { recordedSession } from '../../recorder/testing/sessions.ts'
import { slashed } from '../../testing/system.ts'

/** The check needs an installed dependency, an ignored file, and a workspace's link to the sources. */
const CHECK = `#!/bin/sh
echo cached > node_modules/cache
test ! -e left-over && touch left-over && test -f .env || exit 2
count=$(cat node_modules/linked/count)
echo "the count is $count"
test "$count" -le "$(cat node_modules/limit)"
`

/** The step `to-N` sets the count to N, and `to-5` is the first bad one. The last step is the failed `check`. */
export async function counterSession({ between = {}, ...options } = {}) {
  const files = {
    '.gitignore': 'node_modules/\n.env\n',
    '.env': '',
    'check.sh': CHECK,
    'src/count': '0\n',
    'node_modules/limit': '4\n',
  }
  const session = recordedSession(files, { isRecorded: false, ...options })
  session.byHand(`ln -s ../src node_modules/linked; ${GIT_INIT}`)
  await session.prompt('ask', 'Count to eight')
  for (let count = 1; count <= 8; count++) {
    await settle()
    await session.read(`read-${count}`, 'src/count')
    await session.edit(`to-${count}`, 'src/count', String(count - 1), String(count))
    await between[count]?.(session)
  }
  const failure = { output: 'Exit code 1\nthe count is 8', isError: true }
  for (const record of bashCall('check', `cd ${slashed(session.root)} && sh check.sh | tail`, failure))
    await session.note(record)
  return session
}
