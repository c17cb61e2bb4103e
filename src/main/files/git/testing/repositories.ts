// A session without the recorder, in a project that is a git repository.
import { reviewOf } from '../../../recorder/testing/reviews.ts'
import { recordedSession } from '../../../recorder/testing/sessions.ts'

export const GIT_INIT = `git init -qb main; git config user.name Dev; git config user.email dev@example.com
  git add -A; git commit -qm First`

/** `byHand` runs after the first commit and before the first prompt, which is the node `turn`. */
export async function sessionInGit(files = { app: 'one\n' }, byHand = ':', options = {}) {
  const session = recordedSession(files, { isRecorded: false, ...options })
  session.byHand(`set -e; ${GIT_INIT}; ${byHand}`)
  await session.prompt('turn')
  return {
    ...session,
    hashOf: (revision = 'HEAD') => session.byHand(`git rev-parse ${revision}`).toString().trim(),
    /** A command whose output is recorded. */
    run: (node, command, more) => session.bash(node, command, { ...more, recordsOutput: true }),
  }
}

export async function gitOf(session, folder) {
  return (await reviewOf(session)).history.files.git(folder)
}
