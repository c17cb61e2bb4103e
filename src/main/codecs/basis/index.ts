import { basename, isAbsolute, join, toNamespacedPath } from 'node:path'
import fnv1a from '@sindresorhus/fnv1a'
import { Refusal } from '../../../shared/errors.ts'
import type { HistoryRef, OpenHistory } from '../../history/history.ts'
import { statOf } from '../../io/files.ts'
import { osDataHome } from '../../io/host.ts'
import { currentLocks } from '../../io/locks.ts'
import { mapPaced } from '../../io/pacing.ts'
import type { Codec, Host, Place, Store } from '../codec.ts'
import { chosenPlace } from '../places.ts'
import { filesOf } from './files-of.ts'
import { openConversation } from './graph/history.ts'
import { detect, type Scope, scopeOf, workspaceOf } from './layout.ts'
import { agentOf, type BasisRef, type Conversation, SOURCE } from './records.ts'
import { backendOf, type Member, membersOf, refOf, restamp } from './roster.ts'
import { summaryOf } from './status.ts'
import type { EntryLog } from './store/lines.ts'
import { lastFailureIn, readTask, type Task } from './store/tasks.ts'

function defaultPlaces(host: Host): string[] {
  const { BASIS_DATA_DIR, XDG_DATA_HOME } = host.env
  const data = XDG_DATA_HOME && isAbsolute(XDG_DATA_HOME) ? XDG_DATA_HOME : osDataHome(host, 'Roaming')
  const homes = [BASIS_DATA_DIR || join(data, 'basis'), join(osDataHome(host, 'Local'), 'mentra')]
  return homes.map((home) => join(home, 'workspaces'))
}

function scopeOfStore({ path }: Store): Scope {
  const scope = statOf(path) && scopeOf(chosenPlace(path))
  return scope ?? { agentStores: [], data: [] }
}

/** Returns refs for the agents that `wanted` accepts, and for their descendants. */
async function refsIn({ agentStores, only }: Scope, wanted: (member: Member) => boolean): Promise<BasisRef[]> {
  const found: Member[][] = []
  for (const agentStore of agentStores) {
    const members = await membersOf(agentStore)
    const byId = new Map(members.map((member) => [member.agent.id, member]))
    const inScope = members.filter(({ agent, path }) => only === undefined || only === agent.id || only === path)
    const picked = new Set(inScope.filter(wanted).map(({ agent }) => agent.id))
    for (const id of picked) for (const child of byId.get(id)?.children ?? []) picked.add(child.id)
    found.push(members.filter(({ agent }) => picked.has(agent.id)))
  }
  const locks = currentLocks()
  return mapPaced(found.flat(), (member) => refOf(member, locks))
}

/** The CLI stores a workspace under a hash of its path. Any other store tags each agent with the path. */
async function lookUp(store: Store, working: Place): Promise<BasisRef[]> {
  if (!working.names) return []
  const spellings = [working.path, toNamespacedPath(working.path)]
  const keys = spellings.map((path) => fnv1a(path, { size: 64 }).toString(16).padStart(16, '0'))
  const scope = scopeOfStore(store)
  const keyOf = new Map(scope.agentStores.map((agentStore) => [agentStore, basename(workspaceOf(agentStore) ?? '')]))
  const isFiledHere = (agentStore: string): boolean => keys.includes(keyOf.get(agentStore) ?? '')
  const agentStores = scope.agentStores.filter(
    (agentStore) => isFiledHere(agentStore) || !/^[0-9a-f]{16}$/.test(keyOf.get(agentStore) ?? ''),
  )
  return refsIn(
    { ...scope, agentStores },
    ({ agent, agentStore }) => isFiledHere(agentStore) || spellings.includes(agent.project ?? ''),
  )
}

/** Builds an empty conversation that reports why its agent store cannot be read. */
function unreadableConversation({ id, agentStore }: BasisRef, error: unknown): Conversation {
  if (!(error instanceof Refusal)) throw error
  return {
    agent: agentOf(id, {}),
    memory: null,
    hasEntries: false,
    firstPrompt: undefined,
    transcript: { active: [], archive: [], logs: [] },
    runs: [],
    audit: [],
    raw: [],
    problems: [{ file: agentStore, line: null, message: error.message }],
    notices: [],
  }
}

async function open(ref: BasisRef, signal?: AbortSignal, earlier?: EntryLog): Promise<OpenHistory> {
  signal?.throwIfAborted()
  const reading = backendOf(ref.agentStore).read(ref, signal, earlier)
  const conversation = await reading.catch((error) => unreadableConversation(ref, error))
  const tasks: Task[] = []
  for (const folder of ref.tasks) tasks.push(await readTask(folder, conversation, signal))
  const { log } = conversation
  const history = await openConversation(ref, { ...conversation, taskFailure: lastFailureIn(ref.tasks) }, tasks)
  // A database rewrites an agent's whole memory on every change, so there a rewrite counts as an ordinary update.
  const update = async (next: HistoryRef): Promise<OpenHistory | null> =>
    log?.file?.canReadOn() === false ? null : open({ ...ref, ...next }, undefined, log)
  return { ...history, update }
}

export const basis: Codec<BasisRef> = {
  source: SOURCE,
  name: 'basis',
  lookedFor: 'a runtime.sqlite database, or agents/<id>/agent.json',
  defaultPlaces,
  detect,
  list: (store) => refsIn(scopeOfStore(store), () => true),
  lookUp,
  restamp,
  filesOf,
  extractsOf: async (refs) => (await import('./extracts.ts')).extractsOf(refs),
  whyNoPutBack: () => 'Its agents share one database or run log, which Backtrail never changes.',

  async summarize(ref) {
    const overview = await backendOf(ref.agentStore)
      .readOverview(ref)
      .catch((error) => unreadableConversation(ref, error))
    return summaryOf(ref, { ...overview, taskFailure: lastFailureIn(ref.tasks) })
  },

  open: (ref, options) => open(ref, options?.signal),
}
