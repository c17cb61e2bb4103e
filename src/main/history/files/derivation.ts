// Works out what one file can have been between its events: forward from each sight of it, and back from the next.
import { type Dated, type Edit, MISFIT, RISK, type Sight, type Witness } from './evidence.ts'
import { type FileEvent, riskOf, type Suspect } from './ledger.ts'
import type { Content, Endings, Mark } from './text-form.ts'
import { type Traits, Version } from './version.ts'

/** A sight, carried through the edits on one side of it. */
export interface Line {
  seenAt: number
  seenBy: Witness
  /** The evidence that disagrees: somewhere before it, the file changed unseen. */
  limit?: { at: number; by: Witness }
}

export interface Claim {
  line: Line
  /** Null where the file does not exist. */
  version: Version | null
  isRecorded: boolean
  /** The last edit on the way here, or the sight itself. */
  editedAt: number
}

/** The time from one event of the file up to the next. */
export interface Gap {
  from: number
  forward?: Claim
  backward?: Claim
  /** The forward line leads to just what was seen at this tick. */
  confirmedAt?: number
  /** An event beside it needs the file to be there. */
  exists: boolean
  /** It begins with a stored copy that is gone. */
  gone?: Sight['recorded']
  /** The tick of the last change before it. */
  changedAt: number
}

type Step = Exclude<FileEvent, Dated<Sight>>

const kindOf = (endings: Endings): string => (typeof endings === 'string' ? endings : 'mixed')
const marksAgree = (a: Mark, b: Mark): boolean => a === b || ([a, b].includes('some') && ![a, b].includes('none'))

function formsAgree({ mark, endings }: Traits, content: Content): boolean {
  if (mark.value && content.mark && !marksAgree(mark.value, content.mark)) return false
  return !endings.value || !content.endings || kindOf(endings.value) === kindOf(content.endings)
}

function learn(traits: Traits, content: Content, mode: number | null): void {
  if (content.mark && (content.mark !== 'some' || !traits.mark.value)) traits.mark.value = content.mark
  traits.endings.value ??= content.endings
  traits.mode.value ??= mode ?? undefined
}

/** The text on the far side of `step`. */
function across(step: Step, direction: keyof Edit, text: string): string | null | typeof MISFIT {
  if (step.type === 'change') return step.edit?.()?.[direction](text) ?? null
  return step.type === 'glimpse' && !step.fits(text) ? MISFIT : text
}

/** Undefined where the line ends. */
function carry(claim: Claim, step: Step, direction: keyof Edit): Claim | undefined {
  const { line, version } = claim
  const cannotBe = step.type === 'glimpse' || (step.type === 'change' && step.edit !== undefined)
  if (!version && !cannotBe) return step.type === 'change' ? undefined : claim
  const [had, found] = [version?.traits.endings.value, step.type === 'change' ? step.endings : undefined]
  const endsOtherwise = typeof had === 'string' && found !== undefined && found !== had
  const text = version && !endsOtherwise ? across(step, direction, version.text) : MISFIT
  if (text === MISFIT) line.limit ??= step
  if (!version || typeof text !== 'string') return undefined
  if (step.type !== 'change') return claim
  const keepsEndings = !step.mayMixEndings || version.traits.endings.value === 'lf'
  const traits = keepsEndings ? version.traits : { ...version.traits, endings: {} }
  const next = new Version(text, traits, () => across(step, direction, version.text), version)
  return { line, version: next, isRecorded: false, editedAt: step.at }
}

export class Derivation {
  readonly gaps: Gap[] = [{ from: 0, exists: false, changedAt: 0 }]
  /** In order of time. */
  readonly traits: Traits[] = []
  readonly #suspect: Suspect
  /** The events since the last sight; `steps[n]` ends the gap `firstGap + n`. */
  #steps: Step[] = []
  #firstGap = 0
  #alarm: Step | undefined
  /** The last version that was known before a change. */
  #overwritten: Claim | undefined
  #knownAt = 0
  readonly #lastSeen = new Map<string | undefined, Version | null | undefined>()

  constructor(suspect: Suspect) {
    this.#suspect = suspect
  }

  get #gap(): Gap {
    return this.gaps.at(-1) as Gap
  }

  /** What the file is after its last event, unless something has made that doubtful by the tick `at`. */
  sureAt(at: number): Claim | undefined {
    const claim = this.#gap.forward
    return claim?.version && !claim.line.limit && riskOf(this.#suspect(claim.line.seenAt, at)) < RISK.named
      ? claim
      : undefined
  }

  /** `moved` is what the event brings from another path. */
  take(event: FileEvent, moved?: Claim): void {
    if (event.type === 'sight') this.#takeSight(event)
    else this.#takeStep(event)
    if (moved?.version) {
      this.#gap.forward = { ...moved, line: { ...moved.line }, isRecorded: false, editedAt: event.at }
      this.traits.push(moved.version.traits)
      this.#firstGap = this.gaps.length - 1
      this.#steps = []
    }
    const isSeen = event.type === 'alarm' ? event.rereads : !event.by.isCommand && !('recorded' in event)
    if (isSeen) this.#lastSeen.set(event.by.actor, this.#gap.forward?.version)
  }

  #takeStep(step: Step): void {
    const gap = this.#gap
    if (step.type === 'alarm' && !this.#explains(step)) {
      this.#alarm ??= step
      if (gap.forward) gap.forward.line.limit ??= step
    }
    const forward = gap.forward && carry(gap.forward, step, 'forward')
    const isChange = step.type === 'change'
    if (forward?.version && forward.version.traits !== gap.forward?.version?.traits)
      this.traits.push(forward.version.traits)
    const exists = step.type === 'glimpse' || (isChange && step.edit !== undefined)
    gap.exists ||= exists
    if (isChange) [this.#overwritten, this.#knownAt] = [gap.forward, step.at]
    this.#steps.push(step)
    this.gaps.push({
      from: step.at,
      forward,
      exists: exists || isChange,
      changedAt: isChange ? step.at : gap.changedAt,
    })
  }

  /** The tool noticed a change that is on record already, such as a child's edit. */
  #explains({ at, by }: Step): boolean {
    const version = this.#gap.forward?.version
    return version !== undefined && version !== this.#lastSeen.get(by.actor) && !this.#suspect(this.#knownAt, at)
  }

  #takeSight(sight: Dated<Sight>): void {
    const gap = this.#gap
    const known = gap.forward?.version
    const isSameCopy = sight.recorded && known?.recorded?.recorded?.name === sight.recorded.name
    const content = sight.content === 'absent' ? 'absent' : isSameCopy ? { text: known.text } : sight.content()
    if (content === null) {
      if (!sight.recorded) return
      this.#takeStep({ ...sight, type: 'glimpse', fits: () => true })
      this.#gap.gone = sight.recorded
      return
    }

    const agrees =
      content === 'absent'
        ? known === null
        : Boolean(known && known.text === content.text && formsAgree(known.traits, content))
    const version = content === 'absent' ? null : isSameCopy ? known : this.#versionOf(sight, content, agrees)
    const claim = (): Claim => ({
      line: { seenAt: sight.at, seenBy: sight.by },
      version,
      isRecorded: sight.recorded !== undefined,
      editedAt: sight.at,
    })
    if (agrees) for (const each of this.gaps.slice(this.#firstGap)) each.confirmedAt = sight.at
    if (agrees) gap.backward = claim()
    else this.#goBack(claim())

    this.#firstGap =
      this.gaps.push({
        from: sight.at,
        forward: claim(),
        exists: version !== null,
        changedAt: sight.isRemoval && gap.exists ? sight.at : gap.changedAt,
      }) - 1
    this.#steps = []
    this.#alarm = undefined
    this.#knownAt = sight.at
  }

  #versionOf(sight: Dated<Sight>, content: Content, agrees: boolean): Version {
    const before = sight.keeps ? this.#overwritten : agrees ? this.#gap.forward : undefined
    const isUnbroken = before && riskOf(this.#suspect(before.line.seenAt, sight.at)) < RISK.named
    const earlier = (isUnbroken && (agrees || !before.line.limit) && before.version) || undefined
    const mode = sight.recorded?.mode() ?? null
    const shared = <Name extends keyof Traits>(name: Name, conflicts: boolean): Traits[Name] =>
      earlier && !conflicts && (sight.keeps?.includes(name) ?? true)
        ? earlier.traits[name]
        : { isNew: Boolean(sight.keeps) }
    const was = earlier?.traits
    const isEvened = sight.evensEndings && typeof was?.endings.value === 'object'
    const traits: Traits = {
      mark: shared('mark', Boolean(was?.mark.value && content.mark && !marksAgree(was.mark.value, content.mark))),
      endings: isEvened
        ? { value: 'crlf', isNew: true }
        : shared('endings', typeof content.endings === 'object' && was?.endings.value !== undefined),
      mode: shared('mode', mode !== null && (was?.mode.value ?? mode) !== mode),
    }
    learn(traits, content, mode)
    const isEarlier = agrees && was?.mark === traits.mark && was.endings === traits.endings && was.mode === traits.mode
    const read = sight.content as () => Content | null
    const version = earlier && isEarlier ? earlier : new Version(content.text, traits, () => read()?.text)
    if (version !== earlier) this.traits.push(traits)
    if (sight.recorded) version.recorded = sight
    version.isExample ||= content.endings !== undefined
    return version
  }

  /** From a sight that the line before it does not lead to. */
  #goBack(last: Claim): void {
    const { line } = last
    const gaps = this.gaps.slice(this.#firstGap)
    let claim: Claim | undefined = last
    for (let index = gaps.length - 1; index >= 0 && claim; index--) {
      ;(gaps[index] as Gap).backward = claim
      const step = this.#steps[index - 1]
      if (step) claim = carry(claim, step, 'backward')
    }
    const start = gaps[0]?.forward
    const met = gaps.findLastIndex(({ forward }) => forward)
    const { forward, backward } = gaps[met] ?? {}
    const differs = forward && backward && (met === gaps.length - 1 || forward.version?.text !== backward.version?.text)
    if (start && differs) start.line.limit ??= this.#steps[met] ?? { at: line.seenAt, by: line.seenBy }
    if (start?.line.limit) line.limit ??= { at: start.line.seenAt, by: start.line.seenBy }
    else if (this.#alarm) line.limit ??= { at: gaps[0]?.from ?? 0, by: this.#alarm.by }
    // Nothing can have made the file since, so it was there: such an "absent" was about some other path.
    if (start?.version === null && start.line.limit && !this.#suspect(start.line.seenAt, start.line.limit.at)) {
      for (const gap of gaps) gap.forward = undefined
      line.limit = undefined
    }
  }
}
