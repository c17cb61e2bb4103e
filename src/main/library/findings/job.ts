// Opens a history with its subagents and works out its findings. Runs on a worker thread.

import type { Finding } from '../../../shared/findings.ts'
import { codecOf } from '../../codecs/index.ts'
import type { Subagents } from '../../files/from-calls.ts'
import type { HistoryRef } from '../../history/history.ts'
import type { Host } from '../../io/host.ts'
import { type InputCounter, pausingOnInput } from '../../io/input-pause.ts'
import { type OverlaySource, withOverlay } from '../../vault/copies/overlay.ts'
import type { StoredFork } from '../../vault/forks.ts'
import { Vault } from '../../vault/vault.ts'
import { asAttempt } from '../attempts.ts'
import { type GitSubject, gitContextOf } from '../commit-context.ts'

export interface FamilyMember {
  ref: HistoryRef
  project: string | null
  parent: string | null
}

export interface FindingsJob {
  /** The history, then its descendants, depth first. */
  family: [FamilyMember, ...FamilyMember[]]
  /** Set if the history ran in a fork's folder. */
  fork: Pick<StoredFork, 'createdAt'> | undefined
  key: string
  copied: GitSubject['copied']
  home: string
  /** The folder of the vault that may hold its recordings. */
  vaultHome: string | null
  overlays: OverlaySource[]
  host: Host
}

export function findFindings(job: FindingsJob, inputs: InputCounter): Promise<Finding[]> {
  return pausingOnInput(inputs, () => findingsOfFamily(job))
}

async function findingsOfFamily(job: FindingsJob): Promise<Finding[]> {
  const { family, fork, key, copied, home, vaultHome, overlays, host } = job
  const { withFileHistory } = await import('../file-history.ts')
  const { findingsOf } = await import('../../findings/findings.ts')
  const [{ ref, project, parent }, ...descendants] = family
  const byParent = Map.groupBy(descendants, (member) => member.parent)
  const childrenOf = (id: string): Subagents =>
    new Map(
      byParent.get(id)?.map(({ ref: child, project }) => [
        child.id,
        {
          open: async () => ({
            id: child.id,
            project,
            history: await codecOf(child).open(child),
            children: childrenOf(child.id),
          }),
        },
      ]),
    )
  return withOverlay(overlays, async () => {
    const vault = vaultHome === null ? null : new Vault(vaultHome)
    const git = gitContextOf({ options: { home, host } }, { key, ref, copied })
    const context = { ref, project, vault, git, subagents: async () => childrenOf(ref.id) }
    const history = await codecOf(ref).open(ref)
    const { files } = await withFileHistory(fork ? asAttempt(history, fork) : history, context)
    const subagents = descendants.map(({ ref: child }) => ({ id: child.id, open: () => codecOf(child).open(child) }))
    return findingsOf({ files, subagents, isSubagent: parent !== null, isForeign: Boolean(copied?.isForeign), host })
  })
}
