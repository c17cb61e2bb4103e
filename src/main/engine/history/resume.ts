import { join, quote } from 'shlex'
import type { Resume } from '../../../shared/model.ts'
import { unmounted } from '../../io/mounts.ts'

/** A terminal acts on these when they are pasted, inside quotes too. */
const CONTROL = /\p{Cc}/u

/** For a POSIX shell. Every word comes from a store, so every word is quoted. Null where that would not be enough. */
export function resumeCommand(resume: Resume | null): string | null {
  if (!resume || [resume.cwd ?? '', ...(resume.first ?? []), ...resume.argv].some((word) => CONTROL.test(word)))
    return null
  // A kept history is resumed where it is put back.
  const [first, argv] = [resume.first?.map(unmounted), resume.argv.map(unmounted)]
  const folder = resume.cwd && unmounted(resume.cwd).replace(/^-/, './-')
  return [folder && `cd ${quote(folder)}`, first && join(first), join(argv)].filter(Boolean).join(' && ')
}
