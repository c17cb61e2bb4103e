// The code that runs for each of an agent's hooks. It must start fast, so it imports nothing from the engine.
import { dirname, isAbsolute, join } from 'node:path'
import { isWithin, lstatOf } from '../io/files.ts'
import type { Host } from '../io/host.ts'
import { isWorktree, repositoryRootOf } from '../storage/git/worktree/git-folder.ts'
import { type Json, obj, str } from '../storage/shape.ts'
import { readHookInput } from './hook-input.ts'
import { Recorder } from './recorder.ts'
import { hasOpenTurn } from './session-end.ts'
import { noteSessionState, type StateChange } from './session-state.ts'
import { targetsOfCall } from './targets/of-call.ts'
import { TOOLS } from './tools/index.ts'
import type { HookEvent } from './tools/tool.ts'

const COLLECT_EVERY_MS = 3_600_000

/** Work that a hook starts in a separate background process. */
export type BackgroundJob = ['prepare', root: string] | ['keep', source: string, session: string] | ['tidy']

export const isBackgroundJob = (job: string[]): job is BackgroundJob =>
  ['prepare', 'keep', 'tidy'].includes(job[0] ?? '')

export const lastCollectionFile = (vaultFolder: string): string => join(vaultFolder, 'tidied')

export function isCollectionDue(vaultFolder: string): boolean {
  return Date.now() - (lstatOf(lastCollectionFile(vaultFolder))?.mtimeMs ?? 0) > COLLECT_EVERY_MS
}

/** The folder to record: the project, unless the session has moved out of it or into a worktree below it. */
function rootOf({ project, cwd = project }: HookEvent): string {
  if (!isWithin(project, cwd)) return repositoryRootOf(cwd) ?? cwd
  for (let folder = cwd; !isWithin(folder, project); folder = dirname(folder)) if (isWorktree(folder)) return folder
  return project
}

/** The hooks around a call say nothing that the history does not, so they are spared the write. */
function stateChangeOf({ event, session, endsSession }: HookEvent): StateChange | null {
  if (event === 'prompt') return { session, state: 'busy', isPrompt: true }
  return event === 'stop' ? { session, state: endsSession ? 'ended' : 'idle' } : null
}

/** `deadline` is on the clock of `performance.now`. */
export async function hook(host: Host, home: string, source: string, deadline: number): Promise<BackgroundJob[]> {
  const tool = TOOLS.find((each) => each.source === source)
  const given = await readHookInput(host.platform)
  // Without its input, a hook cannot tell which recording has the gap.
  if (given === '' && tool) (await import('./launcher.ts')).addToTrace(home)
  const input = obj(JSON.parse(given))
  const hookEvent = tool?.eventOf(input, host)
  const change = hookEvent ? stateChangeOf(hookEvent) : tool?.waitOf?.(input)
  // Finding the agent's process can be slow or fail, and neither may cost the snapshot.
  const noted = change && tool?.program && noteSessionState(host, home, source, tool.program, change).catch(() => {})
  try {
    return hookEvent ? await takeSnapshot(host, home, { ...hookEvent, source, input }, deadline) : []
  } finally {
    await noted
  }
}

async function takeSnapshot(
  host: Host,
  home: string,
  hookEvent: HookEvent & { source: string; input: Json },
  deadline: number,
): Promise<BackgroundJob[]> {
  if (!isAbsolute(hookEvent.project) || !isAbsolute(hookEvent.cwd ?? hookEvent.project)) return []
  const { event, session, call, source, input } = hookEvent
  const recorder = new Recorder(host, home)
  const root = rootOf(hookEvent)
  if (hookEvent.endsSession && !hasOpenTurn(recorder.vault, { root, source, session })) return []
  const folder = str(input.cwd) ?? hookEvent.project
  // A command that cannot be analysed must not cost the snapshot.
  const targets =
    event === 'before' ? await targetsOfCall(hookEvent.request ?? input, folder, host).catch(() => []) : []
  const entry = { event, source, session, root, call }
  const isOptional = input.sharesSnapshot === true
  const { isUnfinished } = await recorder.recordWithTargets(entry, deadline, targets, isOptional)
  const jobs: BackgroundJob[] = isUnfinished ? [['prepare', root]] : []
  if (event !== 'stop') return jobs
  const { keepSettingsOf } = await import('../vault/copies/settings.ts')
  const { isStarred } = await import('../vault/notes.ts')
  if (keepSettingsOf(recorder.vault).auto || isStarred(home, { source, id: session }))
    jobs.push(['keep', source, session])
  return isCollectionDue(recorder.vault.folder) && !isUnfinished ? [...jobs, ['tidy']] : jobs
}
