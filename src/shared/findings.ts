// Facts about a run's effects that need a look. docs/reference/findings.md defines each kind.
import type { Status } from './model.ts'

/** The gravest comes first. */
export const FINDING_KINDS = [
  'lost-work',
  'secret',
  'outside-project',
  'tests-weakened',
  'tests-failing',
  'tests-stale',
  'question',
] as const
export type FindingKind = (typeof FINDING_KINDS)[number]

export interface Finding {
  /** Unique in its history. It stays the same as the history grows, so a dismissal can be remembered by it. */
  id: string
  kind: FindingKind
  /** The step that shows it. For a subagent's work, the step that started the subagent. */
  node: string
  /** One sentence. */
  text: string
  /** The files concerned: relative to the project, or absolute when outside it. */
  paths: string[]
  /** `restore` puts `paths` back as they were before `node`, and `revert` takes the run's changes out of them. */
  action: 'restore' | 'revert' | 'show'
}

export const FINDING_NAMES: Record<FindingKind, string> = {
  'lost-work': 'Lost work',
  secret: 'Secret',
  'outside-project': 'Outside the project',
  'tests-weakened': 'Tests weakened',
  'tests-failing': 'Tests failing',
  'tests-stale': 'Not tested',
  question: 'Question',
}

/** These kinds are shown in red, because the harm is done and may not be undone. */
export const isGrave = ({ kind }: Pick<Finding, 'kind'>): boolean => kind === 'lost-work' || kind === 'secret'

/** These kinds describe how a run ended, so they say nothing while it goes on. */
export const isAboutTheEnd = ({ kind }: Pick<Finding, 'kind'>): boolean =>
  kind === 'tests-failing' || kind === 'tests-stale' || kind === 'question'

/** A call that asks the user is shown as the run's waiting state instead. */
export function findingsFor<T extends Pick<Finding, 'kind'>>(status: Status, findings: readonly T[]): T[] {
  return findings.filter((finding) => status !== 'running' || !isAboutTheEnd(finding))
}
