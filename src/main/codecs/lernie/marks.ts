// Marks are refs named `refs/<program>/<kind>/<agent id>`. Most point at a commit, a few at a blob of text.
import { messageOf } from '../../../shared/errors.ts'
import type { Mark } from '../../../shared/model.ts'
import { toText } from '../../io/files.ts'
import type { Refs } from '../../storage/git/refs.ts'
import type { Repository } from '../../storage/git/repository.ts'
import { PROGRAMS } from './layout.ts'

const MARK_REF = new RegExp(`^refs/(?:${PROGRAMS.join('|')})/([^/]+)/(.+)$`)
const TEXT_KINDS = ['cwd', 'held', 'role']

const BADGES = new Map<string, Mark>([
  ['returned', { kind: 'info', text: 'reported to its parent' }],
  ['abandoned', { kind: 'warning', text: 'stopped' }],
  ['notify', { kind: 'info', text: 'operator notified' }],
  ['budget-exhausted', { kind: 'warning', text: 'out of budget' }],
  ['conflicted', { kind: 'warning', text: 'changes declined' }],
  ['retarget', { kind: 'info', text: 'config change pending' }],
  ['held', { kind: 'warning', text: 'awaiting approval' }],
  ['cwd', { kind: 'info', text: 'works outside its worktree' }],
])

export interface AgentMark {
  kind: string
  ref: string
  oid: string
  /** The content of a mark that is a blob. */
  text?: string
  /** The error, if that content could not be read. */
  damage?: string
}

export function badgeOf({ kind }: AgentMark): Mark {
  return BADGES.get(kind) ?? { kind: 'info', text: kind }
}

export async function readMarks(repository: Repository, refs: Refs, id: string): Promise<AgentMark[]> {
  const marks: AgentMark[] = []
  for (const [ref, oid] of refs) {
    const [, kind = '', agent] = ref.endsWith(id) ? (MARK_REF.exec(ref) ?? []) : []
    if (agent !== id) continue
    try {
      marks.push({
        kind,
        ref,
        oid,
        ...(TEXT_KINDS.includes(kind) && { text: toText(await repository.blob(oid)).trim() }),
      })
    } catch (error) {
      marks.push({ kind, ref, oid, damage: messageOf(error) })
    }
  }
  return marks
}
