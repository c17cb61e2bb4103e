// Opens a session from sessions.ts as the window and the commands do.
import { applyTicked } from '../../restore/testing/world.ts'
import { newEngine } from '../../testing/engine.ts'

const scopeOf = (node) => (node ? { of: 'node', node } : { of: 'history' })

async function applied(restoring) {
  if (restoring.plan.files.some(({ selected }) => selected)) await applyTicked(restoring)
  return restoring.plan
}

/** Without a node, each function is about the whole history. */
export function reviewIn(engine, history) {
  const plan = (node) => engine.planRevert(history, { scope: scopeOf(node), files: [], folder: null })
  const changes = (node) => engine.changes(history, scopeOf(node), false)
  return {
    engine,
    history,
    plan,
    changes,
    /** Each changed file's author. */
    authors: async (node) =>
      Object.fromEntries((await changes(node)).files.map(({ path, doer }) => [path, doer ?? 'agent'])),
    /** Applies the plan's default selection, and returns the plan. */
    revert: async (node) => applied(await plan(node)),
    restore: async (moment, folder = null) => applied(await engine.planRestore(history, { moment, files: [], folder })),
  }
}

/** Opens the session, or with `id` one of its subagents. */
export async function reviewOf(session, id = session.id) {
  const path = session.finish()
  const engine = newEngine(session.host, undefined, session.state)
  return reviewIn(engine, await engine.open(id === session.id ? path : id, undefined))
}
