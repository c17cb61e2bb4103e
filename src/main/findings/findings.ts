// Works out a run's findings from its steps and its file history. docs/reference/findings.md defines each kind.

import { unlessRefused } from '../../shared/errors.ts'
import { FINDING_KINDS, type Finding } from '../../shared/findings.ts'
import { localFolder } from '../files/authors/on-disk.ts'
import type { FileHistory } from '../files/file-history.ts'
import { resolvePath } from '../history/paths.ts'
import type { Host } from '../io/host.ts'
import { ExposedSecrets } from './exposed-secrets.ts'
import { lastTestRunFindings } from './last-test-run.ts'
import { lostWorkFindings } from './lost-work.ts'
import { outsideProjectFindings } from './outside-project.ts'
import { questionFinding } from './question.ts'
import type { Run } from './run.ts'
import { readSteps, type Subagent } from './steps.ts'
import { weakenedTestFindings } from './weakened-tests.ts'

export interface FindingsInput {
  files: FileHistory
  subagents: readonly Subagent[]
  /** The history is a subagent's, so its last reply goes to another agent. */
  isSubagent: boolean
  /** The history came in a bundle, so a folder of the same name on this machine is not its project. */
  isForeign: boolean
  host: Host
}

/** Where the project is now, if it was moved with its repository and the user has chosen its new folder. */
async function movedFolderOf(files: FileHistory): Promise<string | null> {
  const git = await files.git()
  return git.files && (await unlessRefused(git.wasCheckedOutAtStart())) ? git.files.folder : null
}

/** The gravest kind comes first, and within a kind the earliest step. */
export async function findingsOf({ files, subagents, isSubagent, isForeign, host }: FindingsInput): Promise<Finding[]> {
  const { tree } = files
  if (!tree.nodes.some(({ kind }) => kind === 'step' || kind === 'prompt')) return []
  const secrets = new ExposedSecrets()
  const run: Run = {
    files,
    host,
    root: files.root === null ? null : resolvePath(null, files.root),
    folder: isForeign ? null : (localFolder(files.root) ?? (await movedFolderOf(files))),
    steps: await readSteps(files, subagents, (step, body) => secrets.note(step, body)),
    changes: (await unlessRefused(files.changes('start', 'end'))) ?? { files: [], blindSpots: [] },
  }
  // A record or snapshot that cannot be read is shown as damage. It must not hide the findings that do not need it.
  const findings = [
    ...((await unlessRefused(lostWorkFindings(run))) ?? []),
    ...((await unlessRefused(secrets.findings(run))) ?? []),
    ...((await unlessRefused(outsideProjectFindings(run))) ?? []),
    ...((await unlessRefused(weakenedTestFindings(run))) ?? []),
    ...((await unlessRefused(lastTestRunFindings(run))) ?? []),
    ...(isSubagent ? [] : await questionFinding(tree)),
  ]
  const rankOf = ({ kind }: Finding): number => FINDING_KINDS.indexOf(kind)
  return findings.sort((a, b) => rankOf(a) - rankOf(b) || tree.rowOf(a.node) - tree.rowOf(b.node))
}
