// Decides who made one change of one file, from the calls that ran while it happened. docs/reference/changes.md has the
// table.
import type { Author } from '../../../shared/changes.ts'
import { someOf } from '../../history/labels.ts'
import { pathKey } from '../../history/paths.ts'
import { RISK } from '../events.ts'
import { type Write, type WritingCall, writesTo } from './writing-calls.ts'

const MOST_NAMED = 2
const OUTSIDE: Attribution = {
  author: 'outside',
  reason: 'The file was changed outside the agent’s tool calls.',
  calls: [],
}
const EITHER = 'Another agent was running a tool call in the same folder, so either agent may have made the change.'
const OTHER_SESSION = 'The file changed while another agent was running a tool call in the same folder.'

export interface Attribution {
  author: Author
  /** A sentence, for every author but `agent`. */
  reason?: string
  /** The calls that made the change, or may have. */
  calls: WritingCall[]
}

/** What is known of the time in which a change happened. */
export interface Circumstances {
  /** The file's absolute path. */
  path: string
  root: string | null
  foreground: readonly WritingCall[]
  background: readonly WritingCall[]
  /** Snapshots just before and after the calls show that the change happened while they ran. */
  isTimed: boolean
  /** The user had the turn during that time. */
  hasUsersTurn: boolean
  /** A call of another session ran too. It `wrote` the file if that had a third version meanwhile. */
  otherSession?: 'ran' | 'wrote'
  /** Whose call this is: that of the work in question, the user's own command, or one of some other work. */
  ownerOf(call: WritingCall): 'agent' | 'outside' | 'other'
  /** Whether the call names a symbolic link, through which it can write anywhere. */
  namesLink(call: WritingCall): boolean
  /** Whether that side of the change is no file, or content that a commit holds. */
  isCommitted(side: 'before' | 'after'): Promise<boolean>
}

const labelsOf = (calls: readonly WritingCall[]): string =>
  someOf([...new Set(calls.map(({ by }) => `“${by.label}”`))], MOST_NAMED).join(', ')

const gitOf = (write: Write): 'safe' | 'forced' | undefined => (write.type === 'possible-write' ? write.git : undefined)

/** The path '' stands for every folder. */
export function isWholeProject(path: string, root: string | null): boolean {
  return path === '' || (root !== null && pathKey(path) === pathKey(root))
}

/** Whether the write names the file, a folder of it within the project, or a glob that matches it. */
export function namesFile(write: Write, root: string | null): boolean {
  if (write.type !== 'possible-write') return true
  return (
    (write.risk >= RISK.named || Boolean(write.changesMode)) &&
    (!isWholeProject(write.path, root) || Boolean(write.suffix || write.prefix))
  )
}

/** Undefined where the change is not git's: no git command ran, or one destroyed uncommitted work. */
async function byGit(
  calls: WritingCall[],
  { path, root, isCommitted }: Circumstances,
): Promise<Attribution | undefined> {
  const writes = calls.flatMap((call) => writesTo(call, path))
  const gitCalls = calls.filter((call) => writesTo(call, path).some(gitOf))
  if (gitCalls.length === 0) return undefined
  const git: Attribution = {
    author: 'git',
    reason: `${labelsOf(gitCalls)} took this content from existing commits.`,
    calls,
  }
  if (writes.every((write) => gitOf(write) === 'safe')) return git
  const isAfterCommitted = await isCommitted('after')
  if (isAfterCommitted && !(await isCommitted('before'))) return undefined
  if (isAfterCommitted && !writes.some((write) => !gitOf(write) && namesFile(write, root))) return git
  const reason = `${labelsOf(gitCalls)} may have taken this content from existing commits, or may have edited the file.`
  return { author: 'unclear', reason, calls }
}

export async function attribute(circumstances: Circumstances): Promise<Attribution> {
  const { path, root, isTimed, hasUsersTurn, otherSession, ownerOf, namesLink } = circumstances
  const couldWrite = (call: WritingCall): boolean => writesTo(call, path).length > 0 || namesLink(call)
  const names = (call: WritingCall): boolean => writesTo(call, path).some((write) => namesFile(write, root))
  const foreground = circumstances.foreground.filter(couldWrite)
  const background = circumstances.background.filter(couldWrite)

  if (foreground.length === 0) {
    if (background.length === 0) return otherSession ? { author: 'other', reason: OTHER_SESSION, calls: [] } : OUTSIDE
    if (otherSession) return { author: 'either', reason: EITHER, calls: background }
    const reason = `The file changed while ${labelsOf(background)} ran in the background, so a person may have changed it.`
    return { author: 'unclear', reason, calls: background }
  }

  const naming = [foreground, background].map((calls) => calls.filter(names)).find(({ length }) => length > 0)
  const calls = naming ?? [...foreground, ...background]
  const git = await byGit(calls, circumstances)
  if (git) return git

  // A background command without a known end may be long over, so naming the file does not settle it.
  const rivals = calls.every(({ until }) => until === Infinity) ? [...new Set([...foreground, ...calls])] : calls
  const owners = new Set(rivals.map(ownerOf))
  const isMeant = calls.some((call) =>
    writesTo(call, path).some((write) => write.type !== 'possible-write' || write.risk === RISK.likely),
  )
  if (!isTimed && (hasUsersTurn || !isMeant))
    return {
      author: 'unclear',
      reason: `${labelsOf(calls)} may have changed the file, or a person may have changed it at the same time.`,
      calls,
    }
  if (!owners.has('agent')) {
    const reason = `The file was changed by ${labelsOf(calls)}, ${owners.has('other') ? 'a call of another step or agent' : 'a command that the user ran'}.`
    return { author: owners.has('other') ? 'other' : 'outside', reason, calls }
  }
  if (owners.size > 1)
    return { author: 'unclear', reason: `The file changed while ${labelsOf(rivals)} ran at the same time.`, calls }
  if (otherSession === 'wrote' || (otherSession && !naming)) return { author: 'either', reason: EITHER, calls }
  return { author: 'agent', calls }
}
