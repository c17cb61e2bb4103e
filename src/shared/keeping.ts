// Kept histories and bundles, as the window and the commands see them.
import { counted, formatBytes } from './format.ts'

export interface KeepResult {
  /** The number of histories that this run copied, including children. */
  kept: number
  /** The number of histories whose copy was already up to date. */
  unchanged: number
  /** The number skipped because the user forgot them. Such a history is kept again only when asked for by id. */
  forgotten: number
  /** The ids of histories that were truncated or rewritten. Their earlier copy is kept beside the new one. */
  rewritten: string[]
  failures: { id: string; message: string }[]
  /** The size of the newly copied data, before compression. */
  bytes: number
}

export interface KeepSettings {
  /** Histories are kept as they change. */
  auto: boolean
  /** The window has already offered to keep histories. */
  offered: boolean
}

/** An earlier kept copy, which may hold records that the history being shown no longer has. */
export interface OtherCopy {
  /** The path to pass to `--in`, or to open in the window, to read this copy. */
  path: string
  time: number
}

/** What forgetting a history would remove. */
export interface ForgetPlan {
  /** The ids of the history and its descendants. */
  histories: string[]
  copies: number
  recordings: number
  /** The number of further recordings of which a kept fork uses a part. That part stays. */
  inherited: number
  /** The path of the tool's own copy or of the bundle, which is not removed. Null if there is none. */
  remains: string | null
}

/** The copies of a history in the vault. */
export interface KeptCopies {
  /** When the history was last copied, or null if never. */
  time: number | null
  isFromBundle: boolean
  /** The times of earlier copies that are still kept because the history was later truncated or rewritten. */
  others: number[]
}

/** The figures that the window shows when it offers to keep histories. */
export interface KeepOffer {
  /** The number of histories, including children, as in `KeepResult`. */
  histories: number
  /** How many of them are child histories. `expiring` does not count these. */
  children: number
  /**
   * For each tool, how many histories it will delete within a week. With `onlyFiles`, it will delete only their file
   * snapshots.
   */
  expiring: { tool: string; count: number; onlyFiles: boolean }[]
  /** The estimated disk space needed to keep all of the histories. */
  bytes: number
}

export interface KeptHistory {
  source: string
  id: string
  /** Null for a copy that cannot be read. */
  key: string | null
  title: string
  /** The agent tool no longer has this history. */
  isOnlyCopy: boolean
  /** Includes children and earlier copies. Data that several histories share is counted for the first of them. */
  bytes: number
}

/** What takes the space in Backtrail's own folder. */
export interface Storage {
  folder: string
  auto: boolean
  parts: { name: string; about: string; bytes: number }[]
  /** Largest first. */
  kept: KeptHistory[]
}

/** Why a bundle has a file's name but not its recorded content. */
export const LEFT_OUT_OF_BUNDLE = {
  withheld: 'The file is git-ignored or is a copy of an ignored file, so its content was left out of the bundle.',
  outside: 'The file is outside the project, so its content was left out of the bundle.',
  unchanged: 'The history did not change this file, so its content was left out of the bundle.',
} as const
export type LeftOutOfBundle = keyof typeof LEFT_OUT_OF_BUNDLE

/** What a bundle would hold. */
export interface BundlePlan {
  histories: number
  files: number
  /** The size before compression. */
  bytes: number
  hasNotes: boolean
  /** The number of snapshots of the whole project. */
  snapshots: number
  /** The number of files whose recorded content is never handed on: ignored ones, their copies, and outside ones. */
  withheld: number
  /** The number of files whose recorded content is left out because the history did not change them. */
  unchanged: number
  /** The number of distinct secrets found. A bundle does not mask them. */
  secrets: number
}

const histories = (count: number): string => counted(count, 'history', 'histories')

export function describeBundle(plan: BundlePlan): string[] {
  const recorded = plan.snapshots > 0 ? `, with ${counted(plan.snapshots, 'snapshot')}` : ''
  const unchanged = `It leaves out the content of ${counted(plan.unchanged, 'file')} that the history did not change.`
  const withheld = `It leaves out the recorded content of ${counted(plan.withheld, 'private file')}: ignored, copied from an ignored one, or outside the project.`
  return [
    `The bundle contains ${histories(plan.histories)}${plan.hasNotes ? ' and your notes' : ''}${recorded}: ${formatBytes(plan.bytes)} before compression.`,
    `Secrets are not masked in a bundle. Backtrail found ${counted(plan.secrets, 'secret')}, and may have missed some.`,
    ...(plan.unchanged > 0 ? [unchanged] : []),
    ...(plan.withheld > 0 ? [withheld] : []),
  ]
}

export function describeOffer({ histories: all, children, expiring, bytes }: KeepOffer): string {
  const losses = expiring.map(
    ({ tool, count, onlyFiles }) =>
      `${tool} will delete ${onlyFiles ? 'the file snapshots of ' : ''}${histories(count)}`,
  )
  const week =
    losses.length > 0
      ? `Within a week, ${new Intl.ListFormat('en-US').format(losses)}, unless you changed ${losses.length > 1 ? 'their' : 'its'} settings.`
      : 'Agents delete old histories, but none will be deleted this week.'
  const included =
    children > 0 ? `, including ${counted(children, 'subagent or other child', 'subagents and other children')}` : ''
  return `${week} Copies on this computer take about ${formatBytes(bytes)} for ${histories(all)}${included}.`
}

export function describeKeeping({ kept, unchanged, forgotten, rewritten, bytes }: KeepResult): string[] {
  const upToDate = `${histories(unchanged)} ${unchanged === 1 ? 'was' : 'were'} already kept.`
  return [
    ...(kept > 0 || unchanged === 0 ? [`Kept ${histories(kept)}: ${formatBytes(bytes)} before compression.`] : []),
    ...(unchanged > 0 ? [upToDate] : []),
    ...(forgotten > 0 ? [`Left out: ${histories(forgotten)} that you told Backtrail to forget.`] : []),
    ...rewritten.map((id) => `${id} was shortened or rewritten, so its earlier copy is also kept.`),
  ]
}

export function describeForgetting(plan: ForgetPlan): string[] {
  const children = plan.histories.length - 1
  const held = [counted(plan.copies, 'kept copy', 'kept copies'), counted(plan.recordings, 'recording'), 'its notes']
  return [
    `This removes ${held.join(', ')} and its index entries${children > 0 ? `, with those of ${counted(children, 'child', 'children')}` : ''}. It cannot be undone.`,
    ...(plan.inherited > 0
      ? [
          `A kept fork uses ${counted(plan.inherited, 'more recording')}. The snapshots from before the fork are not deleted.`,
        ]
      : []),
    plan.remains === null
      ? 'Backtrail cannot find the agent’s own copy, so this may be the last one.'
      : `The agent’s own copy at ${plan.remains} is not deleted, and Backtrail still lists it.`,
  ]
}
