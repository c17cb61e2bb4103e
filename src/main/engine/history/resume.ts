import { join, quote } from 'shlex'
import type { Resume } from '../../../shared/model.ts'

/** For a POSIX shell. Every word comes from a store, so every word is quoted. */
export function resumeCommand(resume: Resume | null): string | null {
  if (!resume) return null
  const folder = resume.cwd?.replace(/^-/, './-')
  return `${folder ? `cd ${quote(folder)} && ` : ''}${join(resume.argv)}`
}
