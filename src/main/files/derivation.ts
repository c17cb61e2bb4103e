// Works out what one file can have been between its events: forward from each sight of it, and back from the next.

import { type Edit, MISMATCH } from './edit.ts'
import { type FindPossibleWrite, riskOf } from './event-index.ts'
import type { DatedFileEvent } from './events.ts'
import { type Dated, type EventOrigin, type FullContent, RISK } from './events.ts'
import type { Bom, Content, Endings } from './text-form.ts'
import { type Traits, Version } from './version.ts'

/** A sight, carried through the edits on one side of it. */
export interface Observation {
  seenAt: number
  seenBy: EventOrigin
  /** The evidence that disagrees: somewhere before it, the file changed unseen. */
  contradiction?: { at: number; by: EventOrigin }
}

export interface Candidate {
  observation: Observation
  /** Null where the file does not exist. */
  version: Version | null
  isRecorded: boolean
  /** The last edit on the way here, or the sight itself. */
  editedAt: number
}

/** The time from one event of the file up to the next. */
export interface Interval {
  from: number
  forward?: Candidate
  backward?: Candidate
  /** The forward line leads to just what was seen at this tick. */
  confirmedAt?: number
  /** An event beside it needs the file to be there. */
  exists: boolean
  /** It begins with a stored copy that is gone. */
  lostCopy?: FullContent['recorded']
  /** The tick of the last change before it. */
  changedAt: number
}

type StepEvent = Exclude<DatedFileEvent, Dated<FullContent>>

const kindOf = (endings: Endings): string => (typeof endings === 'string' ? endings : 'mixed')
const marksAgree = (a: Bom, b: Bom): boolean => a === b || ([a, b].includes('some') && ![a, b].includes('none'))

function formsAgree({ mark, endings }: Traits, content: Content): boolean {
  if (mark.value && content.mark && !marksAgree(mark.value, content.mark)) return false
  return !endings.value || !content.endings || kindOf(endings.value) === kindOf(content.endings)
}

function learnTraits(traits: Traits, content: Content, mode: number | null): void {
  if (content.mark && (content.mark !== 'some' || !traits.mark.value)) traits.mark.value = content.mark
  traits.endings.value ??= content.endings
  traits.mode.value ??= mode ?? undefined
}

/** The text on the far side of `step`. */
function across(step: StepEvent, direction: keyof Edit, text: string): string | null | typeof MISMATCH {
  if (step.type === 'change') return step.edit?.()?.[direction](text) ?? null
  return step.type === 'partial-read' && !step.fits(text) ? MISMATCH : text
}

/** Undefined where the line ends. */
function carry(candidate: Candidate, step: StepEvent, direction: keyof Edit): Candidate | undefined {
  const { observation, version } = candidate
  const cannotBe = step.type === 'partial-read' || (step.type === 'change' && step.edit !== undefined)
  if (!version && !cannotBe) return step.type === 'change' ? undefined : candidate
  const had = version?.traits.endings.value
  const found = step.type === 'change' ? step.endings : undefined
  const endsOtherwise = typeof had === 'string' && found !== undefined && found !== had
  const text = version && !endsOtherwise ? across(step, direction, version.text) : MISMATCH
  if (text === MISMATCH) observation.contradiction ??= step
  if (!version || typeof text !== 'string') return undefined
  if (step.type !== 'change') return candidate
  const keepsEndings = !step.mayMixEndings || version.traits.endings.value === 'lf'
  const traits = keepsEndings ? version.traits : { ...version.traits, endings: {} }
  const next = new Version(text, traits, () => across(step, direction, version.text), version)
  return { observation, version: next, isRecorded: false, editedAt: step.at }
}

export class Derivation {
  readonly intervals: Interval[] = [{ from: 0, exists: false, changedAt: 0 }]
  /** In order of time. */
  readonly traits: Traits[] = []
  readonly #findWrite: FindPossibleWrite
  /** The events since the last sight; `steps[n]` ends the gap `firstGap + n`. */
  #steps: StepEvent[] = []
  #firstInterval = 0
  #externalChange: StepEvent | undefined
  /** The last version that was known before a change. */
  #overwritten: Candidate | undefined
  #knownAt = 0
  readonly #lastSeen = new Map<string | undefined, Version | null | undefined>()

  constructor(findWrite: FindPossibleWrite) {
    this.#findWrite = findWrite
  }

  get #interval(): Interval {
    return this.intervals.at(-1) as Interval
  }

  /** What the file is after its last event, unless something has made that doubtful by the tick `at`. */
  certainAt(at: number): Candidate | undefined {
    const candidate = this.#interval.forward
    return candidate?.version &&
      !candidate.observation.contradiction &&
      riskOf(this.#findWrite(candidate.observation.seenAt, at)) < RISK.named
      ? candidate
      : undefined
  }

  /** `moved` is what the event brings from another path. */
  take(event: DatedFileEvent, moved?: Candidate): void {
    if (event.type === 'content') this.#takeContent(event)
    else this.#takeStep(event)
    if (moved?.version) {
      this.#interval.forward = {
        ...moved,
        observation: { ...moved.observation },
        isRecorded: false,
        editedAt: event.at,
      }
      this.traits.push(moved.version.traits)
      this.#firstInterval = this.intervals.length - 1
      this.#steps = []
    }
    const isSeen =
      event.type === 'modified-externally' ? event.isReadAgain : !event.by.isCommand && !('recorded' in event)
    if (isSeen) this.#lastSeen.set(event.by.actor, this.#interval.forward?.version)
  }

  #takeStep(step: StepEvent): void {
    const interval = this.#interval
    if (step.type === 'modified-externally' && !this.#explains(step)) {
      this.#externalChange ??= step
      if (interval.forward) interval.forward.observation.contradiction ??= step
    }
    const forward = interval.forward && carry(interval.forward, step, 'forward')
    const isChange = step.type === 'change'
    if (forward?.version && forward.version.traits !== interval.forward?.version?.traits)
      this.traits.push(forward.version.traits)
    const exists = step.type === 'partial-read' || (isChange && step.edit !== undefined)
    interval.exists ||= exists
    if (isChange) [this.#overwritten, this.#knownAt] = [interval.forward, step.at]
    this.#steps.push(step)
    this.intervals.push({
      from: step.at,
      forward,
      exists: exists || isChange,
      changedAt: isChange ? step.at : interval.changedAt,
    })
  }

  /** The tool noticed a change that is on record already, such as a child's edit. */
  #explains({ at, by }: StepEvent): boolean {
    const version = this.#interval.forward?.version
    return version !== undefined && version !== this.#lastSeen.get(by.actor) && !this.#findWrite(this.#knownAt, at)
  }

  #takeContent(event: Dated<FullContent>): void {
    const interval = this.#interval
    const known = interval.forward?.version
    const isSameCopy = event.recorded && known?.recorded?.recorded?.name === event.recorded.name
    const content = event.content === 'absent' ? 'absent' : isSameCopy ? { text: known.text } : event.content()
    if (content === null) {
      if (!event.recorded) return
      this.#takeStep({ ...event, type: 'partial-read', fits: () => true })
      this.#interval.lostCopy = event.recorded
      return
    }

    const agrees =
      content === 'absent'
        ? known === null
        : Boolean(known && known.text === content.text && formsAgree(known.traits, content))
    const version = content === 'absent' ? null : isSameCopy ? known : this.#versionOf(event, content, agrees)
    const candidate = (): Candidate => ({
      observation: { seenAt: event.at, seenBy: event.by },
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
    this.#steps = []
    this.#externalChange = undefined
    this.#knownAt = event.at
  }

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
    const isEvened = event.convertsMixedEndings && typeof was?.endings.value === 'object'
    const traits: Traits = {
      mark: shared('mark', Boolean(was?.mark.value && content.mark && !marksAgree(was.mark.value, content.mark))),
      endings: isEvened
        ? { value: 'crlf', isNew: true }
        : shared('endings', typeof content.endings === 'object' && was?.endings.value !== undefined),
      mode: shared('mode', mode !== null && (was?.mode.value ?? mode) !== mode),
    }
    learnTraits(traits, content, mode)
    const isEarlier = agrees && was?.mark === traits.mark && was.endings === traits.endings && was.mode === traits.mode
    const read = event.content as () => Content | null
    const version = earlier && isEarlier ? earlier : new Version(content.text, traits, () => read()?.text)
    if (version !== earlier) this.traits.push(traits)
    if (event.recorded) version.recorded = event
    version.isExample ||= content.endings !== undefined
    return version
  }

  /** From a sight that the line before it does not lead to. */
  #deriveBackward(last: Candidate): void {
    const { observation } = last
    const intervals = this.intervals.slice(this.#firstInterval)
    let candidate: Candidate | undefined = last
    for (let index = intervals.length - 1; index >= 0 && candidate; index--) {
      ;(intervals[index] as Interval).backward = candidate
      const step = this.#steps[index - 1]
      if (step) candidate = carry(candidate, step, 'backward')
    }
    const start = intervals[0]?.forward
    const met = intervals.findLastIndex(({ forward }) => forward)
    const { forward, backward } = intervals[met] ?? {}
    const differs =
      forward && backward && (met === intervals.length - 1 || forward.version?.text !== backward.version?.text)
    if (start && differs)
      start.observation.contradiction ??= this.#steps[met] ?? { at: observation.seenAt, by: observation.seenBy }
    if (start?.observation.contradiction)
      observation.contradiction ??= { at: start.observation.seenAt, by: start.observation.seenBy }
    else if (this.#externalChange)
      observation.contradiction ??= { at: intervals[0]?.from ?? 0, by: this.#externalChange.by }
    // Nothing can have made the file since, so it was there: such an "absent" was about some other path.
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
