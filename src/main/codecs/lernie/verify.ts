// Checks what opening an agent does not read: every request, and every object of every snapshot.

import { messageOf } from '../../../shared/errors.ts'
import type { Problem } from '../../../shared/model.ts'
import type { Verified } from '../../history/history.ts'
import { pacer } from '../../io/pacing.ts'
import type { Repository } from '../../storage/git/repository.ts'
import type { MessageEntry } from './entries.ts'
import { stepFolder } from './folder.ts'
import type { Agent } from './scan.ts'

/** Yields what is wrong with each object under `tree` that is not in `checked`. */
async function* damageUnder(repository: Repository, tree: string, checked: Set<string>): AsyncGenerator<string> {
  const pace = pacer()
  const queue = [{ oid: tree, path: '', isTree: true }]
  for (const { oid, path, isTree } of queue) {
    try {
      if (!isTree) await repository.blob(oid)
      for (const entry of isTree ? await repository.tree(oid) : []) {
        if (entry.kind === 'submodule' || checked.has(entry.oid)) continue
        checked.add(entry.oid)
        queue.push({ oid: entry.oid, path: path ? `${path}/${entry.name}` : entry.name, isTree: entry.kind === 'tree' })
      }
    } catch (error) {
      yield path ? `${path}: ${messageOf(error)}` : messageOf(error)
    }
    await pace()
  }
}

function requestProblems(agent: Agent, step: string): Problem[] {
  const folder = stepFolder(agent.ref, step)
  if (agent.ref.locked && step === agent.steps.at(-1)) return []
  if (folder.names.includes('request.json')) folder.json('request.json')
  else if (folder.names.length > 0) folder.report('request.json', 'The request is missing.')
  return folder.problems
}

export async function* verify(
  agent: Agent,
  entries: readonly MessageEntry[],
  known: readonly Problem[],
): AsyncGenerator<Verified> {
  const { repository } = agent
  const reported = new Set(known.map(({ file, message }) => file + message))
  const checked = new Set<string>()
  const pace = pacer()
  for (const [index, entry] of entries.entries()) {
    const { id, kind } = entry.node
    const found = kind === 'step' ? requestProblems(agent, id) : []
    for (const oid of new Set([entry.before, entry.after, entry === entries.at(-1) ? agent.tip : null])) {
      const commit = oid && (await repository?.commit(oid).catch(() => null))
      if (!repository || !commit) continue
      for await (const message of damageUnder(repository, commit.tree, checked))
        found.push({ file: repository.path, line: null, message })
    }
    const problems = found
      .filter(({ file, message }) => !reported.has(file + message))
      .map((problem) => ({ ...problem, node: id }))
    for (const { file, message } of problems) reported.add(file + message)
    yield { done: index + 1, total: entries.length, problems }
    await pace()
  }
}
