// One state of a file. A long history has too many to keep, so a text is made again from its evidence when needed.
import { LRUCache } from 'lru-cache'
import { Refusal } from '../../shared/errors.ts'
import { commonEnd, commonStart } from './common-ends.ts'
import type { FullContent } from './events.ts'
import type { Bom, Endings } from './text-form.ts'

const CACHED_CHARACTERS = 16 * 1024 * 1024
/** No text is more edits than this from one that is kept. */
const LONGEST_CHAIN = 64
/** A change up to this long is kept, since that is cheaper than reading its evidence and checking it again. */
const LONGEST_KEPT_CHANGE = 1024

/** Shared by all the versions that must have it alike, so that what one of them shows holds for the others. */
export interface Trait<T> {
  value?: T
  /** A write chose it, so it tells nothing of earlier versions. */
  isNew?: boolean
}

export interface Traits {
  mark: Trait<Bom>
  endings: Trait<Endings>
  mode: Trait<number>
}

const texts = new LRUCache<Version, string>({
  maxSize: CACHED_CHARACTERS,
  sizeCalculation: ({ length }) => length + 64,
})
let made = 0

function splicer(base: Version, start: number, middle: string, end: number): () => string {
  return () => {
    const { text } = base
    return text.slice(0, start) + middle + text.slice(text.length - end)
  }
}

/** Makes `text` again from `base`, where the two differ in one short stretch. */
function keptChange(base: Version, text: string): (() => string) | undefined {
  const start = commonStart(base.text, text)
  const end = commonEnd(base.text, text, start)
  if (text.length - start - end > LONGEST_KEPT_CHANGE) return undefined
  // A slice would keep the whole text alive.
  return splicer(base, start, structuredClone(text.slice(start, text.length - end)), end)
}

export class Version {
  readonly id = ++made
  readonly length: number
  readonly traits: Traits
  readonly hasNewline: boolean
  /** Where the tool stored its very bytes. */
  recorded?: FullContent
  /** Its endings are those of the example in `traits`, not worked out from it. */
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
    this.#make = !base ? make : this.#depth === 0 ? () => text : (keptChange(base, text) ?? make)
    texts.set(this, text)
    this.#dropPassed()
  }

  get text(): string {
    const cached = texts.get(this)
    if (cached !== undefined) return cached
    // A walk against the order of making has to go down the whole chain, and needs the texts on the way next.
    if (this.#base && texts.has(this.#base)) this.#dropPassed()
    const text = this.#make()
    if (typeof text !== 'string' || text.length !== this.length)
      throw new Refusal('The history has changed on disk since it was read. Open it again.')
    texts.set(this, text)
    return text
  }

  /** A walk from edit to edit keeps only its last two texts. The others then die young, which costs the collector least. */
  #dropPassed(): void {
    if (!this.#base) return
    const passed = this.#base.#base
    if (passed) texts.delete(passed)
  }
}
