// A session that really changes a repository, and its findings.
import { bashCall } from '../../codecs/claude-code/testing/file-calls.ts'
import { reply } from '../../codecs/claude-code/testing/transcripts.ts'
import { sessionInGit } from '../../files/git/testing/repositories.ts'
import { reviewOf } from '../../recorder/testing/reviews.ts'

export const PASSED = 'Tests:       3 passed, 3 total\n'
export const FAILED = 'Tests:       1 failed, 2 passed, 3 total\n'
/** Put together here, so that no scanner takes this file for a leak. */
export const TOKEN = ['ghp', 'Zr8Kq2Vn5Lw9Hc3Jd7Bm4Fs6Gy1Pa0UeTi2R'].join('_')

/** Adds a command that does not really run. */
export async function printed(agent, node, command, output) {
  for (const record of bashCall(node, command, { output })) await agent.note(record)
}

export const answer = (session, text) => session.note(reply('answer', text, { stop_reason: 'end_turn' }))

/** `files` are committed, and the shell line `byUser` then runs. */
export const startedRun = (files, { byUser, isRecorded = true, ...options } = {}) =>
  sessionInGit(files, byUser, { isRecorded, ...options })

export async function findingsIn(session, kind) {
  const { engine, history } = await reviewOf(session)
  return (await engine.findings(history)).filter((finding) => kind === undefined || finding.kind === kind)
}
