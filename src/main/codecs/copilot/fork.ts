// Copilot CLI forks a session through its JSON-RPC server, up to an event that it leaves out.
import { Refusal } from '../../../shared/errors.ts'
import { isMounted } from '../../io/files.ts'
import { recordsFrom } from '../../storage/growing-file.ts'
import { obj, str } from '../../storage/shape.ts'
import type { Forker, ForkPoint } from '../forking.ts'
import { eventOf } from './records.ts'
import type { CopilotRef } from './stores.ts'

/** The id of the event after the last one of the last kept node. Undefined at the end of the log. */
function firstLeftOut(path: string, { last }: ForkPoint): string | undefined {
  const kept = new Set([last.id, ...last.aliases])
  let next: string | undefined
  let isFound = false
  for (const record of recordsFrom(path)) {
    const { id } = eventOf(record)
    if (isFound) next ??= id
    if (!kept.has(id)) continue
    isFound = true
    next = undefined
  }
  if (!isFound) throw new Refusal('The history has changed on disk since it was read.')
  return next
}

export const forker: Forker<CopilotRef> = {
  program: 'copilot',
  promptOption: '--interactive',
  server: { args: ['--headless', '--stdio'], framing: 'headers' },
  whyNot: ({ path }) => (isMounted(path) ? 'Copilot CLI forks only a session that is in its own store.' : null),
  async fork({ id, path }, point, { folder, connect }) {
    const params = { sessionId: id, toEventId: firstLeftOut(path, point) }
    const fork = str(obj(await connect((server) => server.request('sessions.fork', params))).sessionId)
    if (!fork) throw new Refusal('Copilot CLI did not name the new session.')
    // Without -C, it would go on in the folder of the original.
    return { argv: ['copilot', `--resume=${fork}`, '-C', folder] }
  },
}
