// Reads a reflog: the commits that HEAD or a branch pointed to, and why it moved.
import { Refusal } from '../../../../shared/errors.ts'
import { lstatOf, readTail } from '../../../io/files.ts'

/** The most that is read of a reflog, which is about 80,000 entries. */
const MOST_BYTES = 16 << 20
const ENTRY = /^([0-9a-f]{40}) ([0-9a-f]{40}) [^\t\n]*> (\d+) [^\t\n]*(?:\t([^\r\n]*))?/gm

export interface ReflogEntry {
  /** All zeros in the first entry of a ref. */
  from: string
  to: string
  /** The start of the second in which the ref moved. */
  time: number
  /** Such as `commit (amend): Fix the total` or `checkout: moving from main to fix`. */
  message: string
}

export const isNoCommit = (oid: string): boolean => /^0+$/.test(oid)

/** Oldest first. Empty where the file is missing or cannot be read. */
export function readReflog(path: string): ReflogEntry[] {
  try {
    const text = lstatOf(path)?.isFile() ? readTail(path, MOST_BYTES).text : ''
    return Array.from(text.matchAll(ENTRY), ([, from = '', to = '', seconds, message = '']) => ({
      from,
      to,
      time: Number(seconds) * 1000,
      message,
    }))
  } catch (error) {
    if (error instanceof Refusal || (error as NodeJS.ErrnoException).code) return []
    throw error
  }
}

/** The git command that moved the ref, such as `commit`. */
export const actionOf = ({ message }: ReflogEntry): string => /^[a-z-]*/i.exec(message)?.[0] ?? ''

/** Whether the ref moved to a commit that was made for it, rather than to an existing or a rebased one. */
export function isNewCommit({ message }: ReflogEntry): boolean {
  return /^(commit|cherry-pick|revert|am)\b[^:]*: (?!fast-forward$)|^(merge|pull)\b.*: Merge made by /.test(message)
}

export const isAmend = ({ message }: ReflogEntry): boolean => message.startsWith('commit (amend)')

/** The first line of the message of a commit that `git commit` made. */
export const subjectOf = ({ message }: ReflogEntry): string => message.slice(message.indexOf(': ') + 2)
