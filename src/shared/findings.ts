// Facts about a run's effects that need a look. docs/findings.md defines each kind.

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
