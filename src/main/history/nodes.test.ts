// Which prompts start a turn, in each source that records prompts sent during one.

import { expect, test } from 'vitest'
import { claudeCode } from '../codecs/claude-code/index.ts'
import { prompt, reply, sessionOf, toolCall } from '../codecs/claude-code/testing/transcripts.ts'
import { codex } from '../codecs/codex/index.ts'
import { newThread } from '../codecs/codex/testing/threads.ts'
import { locode } from '../codecs/locode/index.ts'
import { assistant, call, header, result, rolloutOf, text, user } from '../codecs/locode/testing/rollouts.ts'
import { editingOf } from '../files/edit-list.ts'
import { openFileHistory } from '../files/open.ts'
import { refsIn } from '../testing/fixtures.ts'
import { startsTurn } from './nodes.ts'
import { HistoryTree } from './tree.ts'

const openAt = async (codec, path) => codec.open((await refsIn(codec, path))[0])
const fromTeammate = (words) => `<teammate-message teammate_id="lead">\n${words}\n</teammate-message>`
const queued = (words) => ({
  type: 'attachment',
  uuid: 'queued',
  attachment: { type: 'queued_command', prompt: words },
})

function claudeSession(midTurnRecord, lastPrompt = 'Next') {
  const step = toolCall('test', 'Bash', { command: 'npm test' })
  return sessionOf([prompt('first', 'Fix it'), step, midTurnRecord, reply('done', 'Done'), prompt('last', lastPrompt)])
    .path
}

function codexThread() {
  const thread = newThread()
  thread.prompt('Fix it')
  thread.run('test', 'npm test')
  thread.write('event_msg', { type: 'user_message', message: 'Also the docs' })
  thread.answer()
  thread.prompt('Next')
  return thread.path
}

const locodeRollout = () =>
  rolloutOf([
    header(),
    user(text('Fix it')),
    assistant(call('test', 'Bash', { command: 'npm test' })),
    user(result('test', 'ok'), text('The user sent a message while you were working:\nAlso the docs')),
    assistant(call('write', 'Write', { file_path: '/home/dev/shop/docs.md', content: 'Docs' })),
    user(result('write', 'ok')),
    assistant(text('Done')),
    user(text('Next')),
  ])

test.each([
  ['Claude Code', claudeCode, () => claudeSession(queued('Also the docs'))],
  [
    'Claude Code, known only from the queue',
    claudeCode,
    () => claudeSession({ type: 'queue-operation', reason: 'absorbed_mid_turn', content: 'Also the docs' }),
  ],
  [
    'Claude Code, from a teammate',
    claudeCode,
    () => claudeSession(queued(fromTeammate('Also the docs')), fromTeammate('Next')),
  ],
  ['Codex', codex, codexThread],
  ['locode', locode, locodeRollout],
])('a prompt sent during a turn starts none: %s', async (_, codec, write) => {
  const { nodes } = (await openAt(codec, write())).graph
  expect(nodes.filter(startsTurn).map(({ label }) => label)).toEqual(['Fix it', 'Next'])
  expect(nodes.filter(({ midTurn }) => midTurn).map(({ label }) => label)).toEqual(['Also the docs'])
})

test('an edit after a mid-turn prompt belongs to the prompt that started the turn', async () => {
  const context = { id: 'sess-1-1', project: '/home/dev/shop', recordings: null, subagents: async () => new Map() }
  const files = await openFileHistory(new HistoryTree(await openAt(locode, locodeRollout())), context)
  const { edits } = await editingOf(context.id, context.project, files)
  expect(edits.map(({ prompt }) => prompt.label)).toEqual(['Fix it'])
})
