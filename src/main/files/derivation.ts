// Works out the versions that one file can have had between its events.
//
// An event with the file's full content is an observation. Its content is carried forward by applying the later edits.
// If that does not lead to the next observation, the next one is also carried backward by undoing the edits. So each
// interval between two events has up to two candidates, and resolution.ts chooses between them. For example:
//
//   events:     read "a"        edit a→b        edit b→c        read "c!"
//   forward:              "a"             "b"             "c"
//   backward:             "a!"            "b!"            "c!"
//
// Here something added the "!" without a record, so each observation is marked as contradicted by the other. Had the
// last read shown "c", all three intervals would be confirmed instead.

import { type Edit, MISMATCH } from './edit.ts'
import { type FindPossibleWrite, riskOf } from './event-index.ts'
import type { DatedFileEvent } from './events.ts'
import { type Dated, type EventOrigin, type FullContent, type PartialRead, type PossibleWrite, RISK } from './events.ts'
import { modeAfter } from './shell/chmod.ts'
import type { Bom, Content, Endings } from './text-form.ts'
import { type Traits, Version } from './version.ts'

/**
 * Where a candidate's content was seen in full. All candidates carried from there in one direction share this object.
 */
export interface Observation {
  seenAt: number
  seenBy: EventOrigin
  /** The content was seen in another file, and carried across this possible write to the copy or move at `seenAt`. */
  carriedAcross?: Dated<PossibleWrite>
  /** The content was not seen as it is, but replayed in the other file; see `isReplayed`. */
  isReplayed?: boolean
  /** A commit of the run changed the file to this content. */
  isCommitted?: boolean
  /** An event that disagrees with the observation. The file changed, unrecorded, somewhere between the two. */
  contradiction?: { at: number; by: EventOrigin }
}

/** A version that the file may have had during an interval. */
export interface Candidate {
  observation: Observation
  /** Null where the file does not exist. */
  version: Version | null
  /** The tool stored these exact bytes, and no edit has been applied to them. */
  isRecorded: boolean
  /** The tick of the last edit that was applied or undone to reach this version, or else of the observation. */
  editedAt: number
  /** The tick of the first such edit, if any. */
  firstEditAt?: number
}

/** The time from one event of the file up to the next. */
export interface Interval {
  from: number
  forward?: Candidate
  backward?: Candidate
  /**
   * Set if carrying `forward` on leads to exactly the content of the next observation: the tick of that observation.
   */
  confirmedAt?: number
  /** An event at either end of the interval shows that the file exists. */
  exists: boolean
  /** Set if the interval begins with a backup whose content is missing. */
  lostCopy?: FullContent['recorded']
  /** The tick of the last change up to the start of the interval, or 0. */
  changedAt: number
}

/** An event between two observations: one that does not give the file's full content, or a change of its mode. */
type IntermediateEvent = Exclude<DatedFileEvent, Dated<FullContent>> | Dated<PossibleWrite>

/** A file's content at a copy or move, from the other file. */
export interface Carried extends Pick<Observation, 'seenBy' | 'carriedAcross' | 'isReplayed'> {
  version: Version
}

const kindOf = (endings: Endings): string => (typeof endings === 'string' ? endings : 'mixed')
const bomsAgree = (a: Bom, b: Bom): boolean => a === b || ([a, b].includes('some') && ![a, b].includes('none'))

function formsAgree({ bom, endings }: Traits, content: Content): boolean {
  if (bom.value && content.bom && !bomsAgree(bom.value, content.bom)) return false
  return !endings.value || !content.endings || kindOf(endings.value) === kindOf(content.endings)
}

function learnTraits(traits: Traits, content: Content, mode: number | null): void {
  if (content.bom && (content.bom !== 'some' || !traits.bom.value)) traits.bom.value = content.bom
  traits.endings.value ??= content.endings
  traits.mode.value ??= mode ?? undefined
}

/** The text on the other side of `event`. Null if it is unknown, and `MISMATCH` if the event contradicts `text`. */
function textAcross(event: IntermediateEvent, direction: keyof Edit, text: string): string | null | typeof MISMATCH {
  if (event.type === 'change') return event.edit?.()?.[direction](text) ?? null
  return event.type === 'partial-read' && !event.fits(text) ? MISMATCH : text
}

/**
 * Carries a candidate across one event. Undefined if the result is unknown, or if the event contradicts the candidate.
 * A contradiction is also recorded in the candidate's observation.
 */
function carry(candidate: Candidate, event: IntermediateEvent, direction: keyof Edit): Candidate | undefined {
  const { observation, version } = candidate
  const needsFile = event.type === 'partial-read' || (event.type === 'change' && event.edit !== undefined)
  if (!version && !needsFile) return event.type === 'change' ? undefined : candidate
  const knownEndings = version?.traits.endings.value
  const foundEndings = event.type === 'change' ? event.endings : undefined
  const endingsDiffer = typeof knownEndings === 'string' && foundEndings !== undefined && foundEndings !== knownEndings
  const text = version && !endingsDiffer ? textAcross(event, direction, version.text) : MISMATCH
  if (text === MISMATCH) observation.contradiction ??= event
  if (!version || typeof text !== 'string') return undefined
  if (event.type === 'possible-write') {
    const newMode = direction === 'forward' ? event.newMode : undefined
    const mode = newMode === undefined ? undefined : modeAfter(newMode, version.traits.mode.value)
    return { ...candidate, version: version.withMode(mode) }
  }
  if (event.type !== 'change') return candidate
  if (event.needsUniformEndings && typeof knownEndings === 'object') return undefined
  const keepsEndings = !event.mayMixEndings || version.traits.endings.value === 'lf'
  let traits = keepsEndings ? version.traits : { ...version.traits, endings: {} }
  if (event.dropsBom) traits = { ...traits, bom: { value: direction === 'forward' ? 'none' : 'utf8', isNew: true } }
  const next = new Version(text, traits, () => textAcross(event, direction, version.text), version)
  return {
    observation,
    version: next,
    isRecorded: false,
    editedAt: event.at,
    firstEditAt: candidate.firstEditAt ?? event.at,
  }
}

function asContent({ path, at, by }: Dated<PartialRead>, version: Version): Dated<FullContent> {
  const { bom, endings } = version.traits
  const stored = version.withMode(undefined).recorded
  const content = (): Content => ({
    text: version.text,
    bom: bom.value,
    endings: typeof endings.value === 'string' || version.isExample ? endings.value : undefined,
  })
  return { type: 'content', path, content: stored?.content ?? content, recorded: stored?.recorded, at, by }
}

export class Derivation {
  readonly intervals: Interval[] = [{ from: 0, exists: false, changedAt: 0 }]
  /** The traits of the file's versions, in order of time. */
  readonly traits: Traits[] = []
  readonly #findWrite: FindPossibleWrite
  /** The events since the last observation. `#pending[n]` ends the interval `#firstInterval + n`. */
  #pending: IntermediateEvent[] = []
  /** The index of the interval that begins at the last observation. */
  #firstInterval = 0
  /** The first unexplained `ModifiedExternally` event since the last observation. */
  #externalChange: IntermediateEvent | undefined
  /** The forward candidate just before the last change. A write inherits traits from it. */
  #overwritten: Candidate | undefined
  /** The tick of the last observation or change. */
  #knownAt = 0
  /** The version that each actor's tool last saw. */
  readonly #lastSeen = new Map<string | undefined, Version | null | undefined>()

  constructor(findWrite: FindPossibleWrite) {
    this.#findWrite = findWrite
  }

  get #interval(): Interval {
    return this.intervals.at(-1) as Interval
  }

  /**
   * Adds the file's next event. `carried` is the content of the other file of a copy or move: of the source where
   * `event` is the change at the destination, and of the destination where it is the read of the source.
   */
  take(event: DatedFileEvent | Dated<PossibleWrite>, carried?: Carried): void {
    if (event.type === 'content') this.#takeContent(event)
    else if (carried && event.type === 'partial-read') this.#takeContent(asContent(event, carried.version), carried)
    else this.#takeIntermediate(event)
    if (carried && event.type === 'change') {
      const { version: source, ...seen } = carried
      // A copy over an existing file keeps that file's mode.
      const version = event.copiedFrom === undefined ? source : source.withMode(undefined)
      const observation = { seenAt: event.at, ...seen }
      this.#interval.forward = { observation, version, isRecorded: false, editedAt: event.at }
      this.traits.push(version.traits)
      this.#firstInterval = this.intervals.length - 1
      this.#pending = []
    }
    const isSeen =
      event.type === 'modified-externally' ? event.isReadAgain : !event.by.isCommand && !('recorded' in event)
    if (isSeen) this.#lastSeen.set(event.by.actor, this.#interval.forward?.version)
  }

  #takeIntermediate(event: IntermediateEvent): void {
    const interval = this.#interval
    if (event.type === 'modified-externally' && !this.#isAlreadyRecorded(event)) {
      this.#externalChange ??= event
      if (interval.forward) interval.forward.observation.contradiction ??= event
    }
    const forward = interval.forward && carry(interval.forward, event, 'forward')
    const isChange = event.type === 'change'
    if (forward?.version && forward.version.traits !== interval.forward?.version?.traits)
      this.traits.push(forward.version.traits)
    const exists = event.type === 'partial-read' || (isChange && event.edit !== undefined)
    interval.exists ||= exists
    if (isChange) {
      this.#overwritten = interval.forward
      this.#knownAt = event.at
    }
    this.#pending.push(event)
    this.intervals.push({
      from: event.at,
      forward,
      exists: exists || isChange || (event.type === 'possible-write' && interval.exists),
      changedAt: isChange ? event.at : interval.changedAt,
    })
  }

  /** Whether a `ModifiedExternally` event only reports a change that is already recorded, such as a subagent's edit. */
  #isAlreadyRecorded({ at, by }: IntermediateEvent): boolean {
    const version = this.#interval.forward?.version
    return version !== undefined && version !== this.#lastSeen.get(by.actor) && !this.#findWrite(this.#knownAt, at)
  }

  /**
   * Adds an observation. It either confirms the intervals since the last observation, or is carried back through them.
   */
  #takeContent(event: Dated<FullContent>, carried?: Carried): void {
    const interval = this.#interval
    const known = interval.forward?.version
    const isSameCopy = event.recorded && known?.recorded?.recorded?.name === event.recorded.name
    const content = event.content === 'absent' ? 'absent' : isSameCopy ? { text: known.text } : event.content()
    if (content === null) {
      // The content is unavailable. A lost backup still shows that the file existed.
      if (!event.recorded) return
      this.#takeIntermediate({ ...event, type: 'partial-read', fits: () => true })
      this.#interval.lostCopy = event.recorded
      return
    }

    const agrees =
      content === 'absent'
        ? known === null
        : Boolean(known && known.text === content.text && formsAgree(known.traits, content))
    const version = content === 'absent' ? null : isSameCopy ? known : this.#versionOf(event, content, agrees)
    const candidate = (): Candidate => ({
      observation: {
        seenAt: event.at,
        seenBy: carried?.seenBy ?? event.by,
        carriedAcross: carried?.carriedAcross,
        isReplayed: carried?.isReplayed,
        isCommitted: event.isCommitted,
      },
      version,
      isRecorded: event.recorded !== undefined,
      editedAt: event.at,
    })
    if (agrees) for (const each of this.intervals.slice(this.#firstInterval)) each.confirmedAt = event.at
    if (agrees) interval.backward = candidate()
    // A removal says nothing of the file before it, and so contradicts nothing.
    else if (!event.isRemoval) this.#deriveBackward(candidate())

    this.#firstInterval =
      this.intervals.push({
        from: event.at,
        forward: candidate(),
        exists: version !== null,
        changedAt: event.isRemoval && interval.exists ? event.at : interval.changedAt,
      }) - 1
    this.#pending = []
    this.#externalChange = undefined
    this.#knownAt = event.at
  }

  /**
   * The version for an observation. It shares the previous version's traits if the content agrees, or if a write
   * preserved them, provided that no possible write named the file in between. If the text and all traits are shared,
   * the previous version itself is reused.
   */
  #versionOf(event: Dated<FullContent>, content: Content, agrees: boolean): Version {
    const before = event.keeps ? this.#overwritten : agrees ? this.#interval.forward : undefined
    const isUnbroken = before && riskOf(this.#findWrite(before.observation.seenAt, event.at)) < RISK.named
    const earlier = (isUnbroken && (agrees || !before.observation.contradiction) && before.version) || undefined
    const mode = event.recorded?.mode() ?? null
    const shared = <Name extends keyof Traits>(name: Name, conflicts: boolean): Traits[Name] =>
      earlier && !conflicts && (event.keeps?.includes(name) ?? true)
        ? earlier.traits[name]
        : { isNew: Boolean(event.keeps) }
    const was = earlier?.traits
    const becameCrlf = event.convertsMixedEndings && typeof was?.endings.value === 'object'
    const traits: Traits = {
      bom: shared('bom', Boolean(was?.bom.value && content.bom && !bomsAgree(was.bom.value, content.bom))),
      endings: becameCrlf
        ? { value: 'crlf', isNew: true }
        : shared('endings', typeof content.endings === 'object' && was?.endings.value !== undefined),
      mode: shared('mode', mode !== null && (was?.mode.value ?? mode) !== mode),
    }
    learnTraits(traits, content, mode)
    const sharesAllTraits =
      agrees && was?.bom === traits.bom && was.endings === traits.endings && was.mode === traits.mode
    const read = event.content as () => Content | null
    const version = earlier && sharesAllTraits ? earlier : new Version(content.text, traits, () => read()?.text)
    if (version !== earlier) this.traits.push(traits)
    if (event.recorded) version.recorded = event
    version.isExample ||= content.endings !== undefined
    return version
  }

  /**
   * Carries back an observation that the forward candidates did not lead to, and records where the two contradict each
   * other.
   */
  #deriveBackward(last: Candidate): void {
    const { observation } = last
    const intervals = this.intervals.slice(this.#firstInterval)
    let candidate: Candidate | undefined = last
    for (let index = intervals.length - 1; index >= 0 && candidate; index--) {
      ;(intervals[index] as Interval).backward = candidate
      const event = this.#pending[index - 1]
      if (event) candidate = carry(candidate, event, 'backward')
    }
    const start = intervals[0]?.forward
    // Compare the two directions in the last interval that has a forward candidate.
    const lastForward = intervals.findLastIndex(({ forward }) => forward)
    const { forward, backward } = intervals[lastForward] ?? {}
    const differs =
      forward && backward && (lastForward === intervals.length - 1 || forward.version?.text !== backward.version?.text)
    if (start && differs)
      start.observation.contradiction ??= this.#pending[lastForward] ?? {
        at: observation.seenAt,
        by: observation.seenBy,
      }
    if (start?.observation.contradiction)
      observation.contradiction ??= { at: start.observation.seenAt, by: start.observation.seenBy }
    else if (this.#externalChange)
      observation.contradiction ??= { at: intervals[0]?.from ?? 0, by: this.#externalChange.by }
    // The file was observed as absent and then found to exist, but nothing can have created it in between. So that
    // "absent" was about some other path, and is discarded.
    if (
      start?.version === null &&
      start.observation.contradiction &&
      !this.#findWrite(start.observation.seenAt, start.observation.contradiction.at)
    ) {
      for (const interval of intervals) interval.forward = undefined
      observation.contradiction = undefined
    }
  }
}
