// Kept histories and bundles, as the window and the commands see them.
import { counted, formatBytes } from './format.ts'

export interface KeepResult {
  /** The histories that were copied now, children too. */
  kept: number
  /** Those whose copy was already up to date. */
  unchanged: number
  /** Those that were forgotten, and are kept again only when they are named. */
  forgotten: number
  /** Those that were cut or rewritten, and whose earlier copy stays beside the new one. */
  rewritten: string[]
  failures: { id: string; message: string }[]
  /** The size of what was new, before compression. */
  bytes: number
}

export interface KeepSettings {
  /** Histories are kept as they change. */
  auto: boolean
  /** The window has made its offer. */
  offered: boolean
}

/** A kept copy that holds something which the history, as it is shown, may lack. */
export interface OtherCopy {
  /** Opens it. */
  path: string
  time: number
}

/** What forgetting a history would remove. */
export interface ForgetPlan {
  /** With its descendants. */
  histories: string[]
  copies: number
  recordings: number
  /** Where the tool's own copy or the bundle lies, which stays. Null where there is none. */
  remains: string | null
}

/** The copies of a history in the vault. */
export interface KeptCopies {
  /** When it was last copied, or null if never. */
  time: number | null
  isFromBundle: boolean
  /** When each copy was made that stays because the history was cut or rewritten. */
  others: number[]
}

/** The facts that the window's offer gives. */
export interface KeepOffer {
  /** Children aside, here and below. */
  histories: number
  /** By tool: how many it will delete within a week, or for how many the states of the files. */
  expiring: { tool: string; count: number; onlyFiles: boolean }[]
  /** An estimate of the space for all of them. */
  bytes: number
}

export interface KeptHistory {
  source: string
  id: string
  /** Null for a copy that cannot be read. */
  key: string | null
  title: string
  /** Its tool no longer has it. */
  isOnlyCopy: boolean
  /** With its children and earlier copies. What several share counts for the first. */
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

/** What a bundle would hold. */
export interface BundlePlan {
  histories: number
  files: number
  /** Before compression. */
  bytes: number
  hasNotes: boolean
  /** Snapshots of the whole project. */
  snapshots: number
  /** Ignored files, such as `.env`, whose recorded content is left out. */
  withheld: number
  /** How many different ones were found. None is masked. */
  secrets: number
}

const histories = (count: number): string => counted(count, 'history', 'histories')

export function describeBundle(plan: BundlePlan): string[] {
  const recorded = plan.snapshots > 0 ? `, with ${counted(plan.snapshots, 'snapshot')} of the whole project` : ''
  const withheld = `The recorded content of ${counted(plan.withheld, 'ignored file')} is left out.`
  return [
    `The bundle holds ${histories(plan.histories)}${plan.hasNotes ? ' and your notes' : ''}${recorded}: ${formatBytes(plan.bytes)} before compression.`,
    `It is exact, so it is not masked: ${counted(plan.secrets, 'secret')} found, and there may be more.`,
    ...(plan.withheld > 0 ? [withheld] : []),
  ]
}

export function describeOffer({ histories: all, expiring, bytes }: KeepOffer): string {
  const losses = expiring.map(
    ({ tool, count, onlyFiles }) =>
      `${tool} will delete ${onlyFiles ? 'the file snapshots of ' : ''}${histories(count)}`,
  )
  const week =
    losses.length > 0
      ? `Within a week, ${new Intl.ListFormat('en-US').format(losses)}, unless you changed ${losses.length > 1 ? 'their' : 'its'} settings.`
      : 'Tools delete old histories, though none is due this week.'
  return `${week} Copies on this computer take about ${formatBytes(bytes)} for ${histories(all)}.`
}

export function describeKeeping({ kept, unchanged, forgotten, rewritten, bytes }: KeepResult): string[] {
  const upToDate = `${histories(unchanged)} ${unchanged === 1 ? 'was' : 'were'} already kept.`
  return [
    ...(kept > 0 || unchanged === 0 ? [`Kept ${histories(kept)}: ${formatBytes(bytes)} before compression.`] : []),
    ...(unchanged > 0 ? [upToDate] : []),
    ...(forgotten > 0 ? [`Left out: ${histories(forgotten)} that you told Backtrail to forget.`] : []),
    ...rewritten.map((id) => `${id} was cut or rewritten, so its earlier copy stays as well.`),
  ]
}

export function describeForgetting(plan: ForgetPlan): string[] {
  const children = plan.histories.length - 1
  const held = [counted(plan.copies, 'kept copy', 'kept copies'), counted(plan.recordings, 'recording'), 'its notes']
  return [
    `This removes ${held.join(', ')} and its index entries${children > 0 ? `, with those of ${counted(children, 'child', 'children')}` : ''}. It cannot be undone.`,
    plan.remains === null
      ? 'The tool’s own copy remains wherever it still exists, but Backtrail sees none: this may be the last one.'
      : `The tool’s own copy remains, at ${plan.remains}, and Backtrail still lists it.`,
  ]
}
