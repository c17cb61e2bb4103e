import { join, quote } from 'shlex'
import type { Resume } from '../../../shared/model.ts'

/** A terminal acts on these when they are pasted, inside quotes too. */
const CONTROL = /\p{Cc}/u

/** For a POSIX shell. Every word comes from a store, so every word is quoted. Null where that would not be enough. */
export function resumeCommand(resume: Resume | null): string | null {
  if (!resume || [resume.cwd ?? '', ...(resume.first ?? []), ...resume.argv].some((word) => CONTROL.test(word)))
    return null
  const folder = resume.cwd?.replace(/^-/, './-')
  return [folder && `cd ${quote(folder)}`, resume.first && join(resume.first), join(resume.argv)]
    .filter(Boolean)
    .join(' && ')
}
