// Collects everything that the commands report about some histories, in a form that does not depend on where they are
// stored.
import { Refusal } from '../../../shared/errors.ts'
import { resumeCommand } from '../../history/resume.ts'
import { sha256 } from '../../io/files.ts'

const QUERIES = ['the', 'test', 'error']

/** Strips mount prefixes, which appear in the messages about unreadable files. */
const withoutMounts = (value) =>
  JSON.parse(JSON.stringify(value).replace(/\/[^"\s]*\/@(kept\/[0-9a-f]{64}|bundle)/g, ''))

function refusalOf(error) {
  if (error instanceof Refusal) return error.message
  throw error
}

async function filesOf(history) {
  const files = []
  for (const { id } of history.kind === 'calls' ? [] : history.tree.nodes) {
    const { files: known = [], unknown = [] } = (await history.at([id, history.usualSide])) ?? {}
    for (const file of known)
      files.push([
        id,
        file.path,
        file.origin,
        file.kind === 'absent' ? null : await file.read().then(sha256, refusalOf),
      ])
    files.push(...unknown.map(({ path }) => [id, path]))
  }
  return files
}

async function answersOfOne(engine, { id, source }, paths) {
  const opened = await engine.open(id, paths)
  const { history } = opened.tree
  const bodies = []
  for (const node of history.graph.nodes) bodies.push(await history.body(node.id))
  const changes = await engine.changes(opened, { of: 'history' }, true).catch(refusalOf)
  const { title, status, project, parent, startedAt, updatedAt, tokens } = opened.entry
  return {
    entry: { id, source, title, status, project, parent, startedAt, updatedAt, tokens },
    resume: resumeCommand(history.graph.resume),
    nodes: history.graph.nodes,
    bodies: withoutMounts(bodies),
    files: withoutMounts(await filesOf(opened.files)),
    changes: changes.patch ? [changes.patch.toString('latin1'), changes.comments] : changes,
    costs: await engine.costs(opened),
  }
}

/** A row's key is made from its path. */
const withoutKeys = (name, value) => (name === 'key' ? undefined : value)

/** Returns the results by history id. `paths` has the same meaning as `--in`. */
export async function answersOf(engine, paths) {
  const answers = {}
  for (const entry of await engine.list(paths))
    answers[entry.id] = { ...(await answersOfOne(engine, entry, paths)), hits: [] }
  for (const query of QUERIES) {
    for (const { entry, hits } of (await engine.search(query, paths, {}, 10_000)).matched)
      answers[entry.id].hits.push(hits)
  }
  return JSON.parse(JSON.stringify(answers, withoutKeys))
}
