// What each file was at a moment, and how that is known.
import { win32 } from 'node:path'
import { bisect } from '../../../shared/bisect.ts'
import { Refusal } from '../../../shared/errors.ts'
import { pacer } from '../../io/pacing.ts'
import { isFromHome, shownPath } from '../paths.ts'
import type { Chronicle } from './chronicle.ts'
import type { Gap } from './derivation.ts'
import type { Derivations } from './derivations.ts'
import { RISK } from './evidence.ts'
import { type Ledger, riskOf, type Suspect } from './ledger.ts'
import { changesBetween } from './recorded-changes.ts'
import type { RecordedChange, Snapshot, SnapshotFile, UnknownFile } from './snapshot.ts'
import { decode } from './text-form.ts'
import { TurningPoints } from './turning-points.ts'
import { type Scales, type Verdict, verdictOn } from './verdict.ts'
import type { Version } from './version.ts'
import { readerFor } from './version-bytes.ts'

const NO_HOME = 'It lies in a home folder that the history does not name.'
const COPY_GONE = 'The tool’s own copy of it is gone, and nothing else holds it.'

interface Story extends Scales {
  gaps: readonly Gap[]
  readerOf: ReturnType<typeof readerFor>
  /** Of the commands that name the file itself. */
  suspectByName: Suspect
  /** A recorded call changed it, or was made to. */
  isChanged: boolean
  isUntouched: boolean
  changesBetween(from: number, to: number): RecordedChange[]
}

export class Account {
  readonly #ledger: Ledger
  readonly #root: string | null
  readonly #derivations: Derivations
  /** The ledger's key for each path as snapshots give it. */
  readonly #keys = new Map<string, string>()
  readonly #stories = new Map<string, Promise<Story>>()
  readonly #pace = pacer()
  #turningPoints: Promise<TurningPoints> | undefined

  /** With `actors`, only the files that those histories touched. */
  constructor({ ledger, derivations }: Chronicle, root: string | null, actors?: ReadonlySet<string | undefined>) {
    this.#ledger = ledger
    this.#root = root
    this.#derivations = derivations
    for (const [key, entry] of ledger.files)
      if (!actors || !entry.actors.isDisjointFrom(actors)) this.#keys.set(shownPath(root, entry.path), key)
  }

  /** `tick` is on the ledger's clock. */
  async at(tick: number, only?: string): Promise<Snapshot | null> {
    const [files, unknown]: [SnapshotFile[], UnknownFile[]] = [[], []]
    for (const path of only === undefined ? this.#keys.keys() : [only]) {
      const story = await this.#story(path)
      const state = story && stateOf(path, story, tick)
      if (state && 'kind' in state) files.push(state)
      else if (state) unknown.push(state)
    }
    return files.length + unknown.length === 0 ? null : { files, unknown, whole: false }
  }

  /** Every file that differs between two ticks, and some that do not. */
  async changedBetween(a: number, b: number): Promise<string[]> {
    this.#turningPoints ??= this.#findTurningPoints()
    return (await this.#turningPoints).between(a, b)
  }

  async #findTurningPoints(): Promise<TurningPoints> {
    const points = new TurningPoints()
    for (const path of this.#keys.keys()) {
      const { gaps, suspectByName } = (await this.#story(path)) as Story
      points.add(path, gaps, suspectByName)
    }
    return points
  }

  /** By text, since the history may not know the form. */
  async holds(path: string, bytes: Buffer): Promise<boolean> {
    const { text } = decode(bytes)
    const story = await this.#story(path)
    const gaps = story?.gaps ?? []
    // The disk usually holds the last state. The others are cheapest in order.
    for (const gap of [...gaps.slice(-1), ...gaps]) {
      const versions = [gap.forward?.version, gap.backward?.version].filter(
        (version) => version?.length === text.length,
      )
      if (versions.length === 0) continue
      const offered = verdictOn(gap, gap.from, story as Story).claim?.version
      if (offered && versions.includes(offered) && offered.text === text) return true
      await this.#pace()
    }
    return false
  }

  #story(path: string): Promise<Story> | undefined {
    const key = this.#keys.get(path)
    if (key !== undefined && !this.#stories.has(key)) this.#stories.set(key, this.#tell(key, path))
    return key === undefined ? undefined : this.#stories.get(key)
  }

  async #tell(key: string, path: string): Promise<Story> {
    const ledger = this.#ledger
    const suspect = ledger.suspectFor(key)
    const { gaps, traits } = await this.#derivations.of(key)
    await this.#pace()
    const suspectByName = ledger.suspectFor(key, [key])
    // A tool stores copies of the files that it changes.
    const isEdited = Boolean(gaps.at(-1)?.changedAt) || ledger.eventsOf(key).some((event) => 'recorded' in event)
    // Commands write logs and scratch files everywhere.
    const isInProject = !win32.isAbsolute(path)
    const isChanged = isEdited || (isInProject && riskOf(suspectByName(0, ledger.clock)) === RISK.likely)
    const isSteady = gaps.every(({ forward, backward }) => !forward?.line.limit && !backward?.line.limit)
    const isUntouched = !isEdited && isSteady && riskOf(suspect(0, ledger.clock)) < RISK.named
    return {
      gaps,
      suspect,
      suspectByName,
      isChanged,
      isUntouched,
      changesBetween: (from, to) => changesBetween(ledger.eventsOf(key), suspectByName, this.#root, from, to),
      readerOf: readerFor(traits),
      isOneStep: (a, b) => ledger.isOneStep(a, b),
    }
  }
}

function fileOf(path: string, version: Version | null, isRecorded: boolean, story: Story): SnapshotFile {
  if (!version) {
    const read = (): Promise<Buffer> => Promise.reject(new Refusal(`${path} did not exist at that moment.`))
    return { path, kind: 'absent', version: 'absent', origin: isRecorded ? 'recorded' : 'derived', mode: null, read }
  }
  return {
    path,
    kind: 'file',
    version: String(version.id),
    origin: version.recorded ? 'recorded' : 'derived',
    mode: version.traits.mode.value ?? null,
    ...story.readerOf(version),
  }
}

/** Undefined for an unknown file that nothing changed. */
function stateOf(path: string, story: Story, tick: number): SnapshotFile | UnknownFile | undefined {
  const { gaps, isUntouched } = story
  const gap = gaps[bisect(gaps.length, (index) => (gaps[index] as Gap).from > tick) - 1] as Gap
  const verdict: Verdict = isFromHome(path) ? { reason: NO_HOME } : verdictOn(gap, tick, story)
  const command = story.suspectByName(tick, 0)
  const lastChange = Math.max(gap.changedAt, command?.risk === RISK.likely ? command.at : 0)
  const changesSince = (earlier: number): RecordedChange[] => story.changesBetween(earlier, lastChange)
  if (verdict.claim) {
    const { claim, doubt } = verdict
    return { ...fileOf(path, claim.version, claim.isRecorded, story), doubt, lastChange, changesSince, isUntouched }
  }
  if (!story.isChanged && !gap.forward && !gap.backward) return undefined
  const damage = gap.gone?.damage
  if (damage !== undefined) {
    const read = (): Promise<Buffer> => Promise.reject(new Refusal(damage))
    return { path, kind: 'file', version: `lost ${gap.gone?.name}`, origin: 'recorded', mode: null, lastChange, read }
  }
  const reason = gap.gone ? COPY_GONE : verdict.reason
  return {
    path,
    reason: reason.charAt(0).toUpperCase() + reason.slice(1),
    exists: gap.exists,
    lastChange,
    changesSince,
  }
}
