// Detects whether a store was written by lernie or by litany, its later name.
import { join } from 'node:path'
import { isFolder } from '../../io/files.ts'
import { stepFolder } from './folder.ts'
import { type AgentRef, GITDIR, type Program } from './layout.ts'

/** Only litany writes marks under its own name, a step's config commit, or a request's cache key. */
export function programOf(ref: AgentRef, firstStep: string | undefined): Program {
  if (isFolder(join(ref.layout.root, GITDIR, 'refs/litany'))) return 'litany'
  if (firstStep === undefined) return 'lernie'
  const step = stepFolder(ref, firstStep)
  return (step.json('meta.json')?.config_commit ?? step.json('request.json')?.cache_key) ? 'litany' : 'lernie'
}
