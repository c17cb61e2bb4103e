// One state of a file. A long history has too many to keep, so a text is recomputed from its events when needed.
import { LRUCache } from 'lru-cache'
import { commonEnd, commonStart } from '../../shared/common-ends.ts'
import { Refusal } from '../../shared/errors.ts'
import type { FullContent } from './events.ts'
import type { Bom, Endings } from './text-form.ts'

const CACHED_CHARACTERS = 16 * 1024 * 1024
/** The longest chain of edits between a version and one whose text is kept in memory. */
const LONGEST_CHAIN = 64
/** A change up to this long is kept, since that is cheaper than reading its event and checking it again. */
const LONGEST_KEPT_CHANGE = 1024

/**
 * A property of the file besides its text. Versions that must have the same value share one object, so a value learned
 * from one of them applies to all.
 */
export interface Trait<T> {
  value?: T
  /** A write set the trait afresh, so its value says nothing about earlier versions. */
  isNew?: boolean
}

export interface Traits {
  bom: Trait<Bom>
  endings: Trait<Endings>
  mode: Trait<number>
}

const texts = new LRUCache<Version, string>({
  maxSize: CACHED_CHARACTERS,
  sizeCalculation: ({ length }) => length + 64,
})
let lastId = 0

function splicer(base: Version, start: number, middle: string, end: number): () => string {
  return () => {
    const { text } = base
    return text.slice(0, start) + middle + text.slice(text.length - end)
  }
}

/** Returns a function that rebuilds `text` from `base`, if the two differ only in one short range. */
function spliceFrom(base: Version, text: string): (() => string) | undefined {
  const start = commonStart(base.text, text)
  const end = commonEnd(base.text, text, start)
  if (text.length - start - end > LONGEST_KEPT_CHANGE) return undefined
  // A slice would keep the whole text alive.
  return splicer(base, start, structuredClone(text.slice(start, text.length - end)), end)
}

export class Version {
  readonly id = ++lastId
  readonly length: number
  readonly traits: Traits
  readonly hasNewline: boolean
  /** The event with this version's exact bytes, if the tool stored them. */
  recorded?: FullContent
  /** The version's line endings were observed. Otherwise mixed endings are inferred from the example in `traits`. */
  isExample = false
  readonly #base: Version | undefined
  readonly #depth: number
  readonly #make: () => unknown

  /** `make` gives the text again; `base` is the version that it reads to do so. */
  constructor(text: string, traits: Traits, make: () => unknown, base?: Version) {
    this.length = text.length
    this.hasNewline = text.includes('\n')
    this.traits = traits
    this.#base = base
    this.#depth = base ? (base.#depth + 1) % LONGEST_CHAIN : 0
    this.#make = !base ? make : this.#depth === 0 ? () => text : (spliceFrom(base, text) ?? make)
    texts.set(this, text)
    this.#dropPassed()
  }

  /** The same content with another mode. Undefined is an unknown one. */
  withMode(mode: number | undefined): Version {
    const version = new Version(this.text, { ...this.traits, mode: { value: mode } }, () => this.text)
    const { recorded: event } = this
    version.isExample = this.isExample
    if (event?.recorded)
      version.recorded = { ...event, recorded: { name: `${event.recorded.name} copy`, mode: () => null } }
    return version
  }

  get text(): string {
    const cached = texts.get(this)
    if (cached !== undefined) return cached
    // Reading versions newest first recomputes the whole chain and needs its texts next, so they stay cached in that
    // case.
    if (this.#base && texts.has(this.#base)) this.#dropPassed()
    const text = this.#make()
    if (typeof text !== 'string' || text.length !== this.length)
      throw new Refusal('The history has changed on disk since it was read. Open it again.')
    texts.set(this, text)
    return text
  }

  /**
   * When versions are read oldest first, only the last two texts stay cached. Short-lived strings are cheapest to
   * garbage-collect.
   */
  #dropPassed(): void {
    if (!this.#base) return
    const passed = this.#base.#base
    if (passed) texts.delete(passed)
  }
}
