// The bytes of a version: its own where the tool kept them, else its text in the form that the events support.
import { Refusal } from '../../shared/errors.ts'
import type { SnapshotFile } from './snapshot.ts'
import { type Bom, type Content, decode, type Endings, encode, type Form } from './text-form.ts'
import type { Trait, Traits, Version } from './version.ts'

const BOM_NAMES: Record<Bom, string> = {
  none: 'no BOM',
  some: 'UTF-8 with a BOM',
  utf8: 'UTF-8 with a BOM',
  utf16le: 'UTF-16',
}

const endingsName = (endings: Endings): string =>
  `${typeof endings === 'string' ? endings.toUpperCase() : 'mixed'} line endings`

/**
 * Guesses a value for each trait that lacks a certain one: that of the nearest earlier version, or else that of a later
 * version, unless a write in between set the trait afresh.
 */
function guessedValues<T>(
  traits: readonly Trait<T>[],
  suits: (own: T | undefined, other: T) => boolean,
): Map<Trait<T>, T> {
  const found = new Map<Trait<T>, T>()
  for (const isBackward of [false, true]) {
    let nearest: T | undefined
    for (const trait of isBackward ? traits.toReversed() : traits) {
      if (nearest !== undefined && !found.has(trait) && suits(trait.value, nearest)) found.set(trait, nearest)
      const isVaguer = trait.value === undefined || (nearest !== undefined && suits(trait.value, nearest))
      nearest = isBackward && trait.isNew ? undefined : isVaguer ? nearest : trait.value
    }
  }
  return found
}

const suitsBom = (own: Bom | undefined, other: Bom): boolean =>
  own === undefined || (own === 'some' && other !== 'none' && other !== 'some')

type Reader = Pick<SnapshotFile, 'read' | 'readLike'>

function recordedReader(content: () => Content | null): Reader {
  return {
    async read() {
      const bytes = content()?.bytes
      if (!bytes) throw new Refusal('The file’s backup was deleted after the history was opened.')
      return bytes
    },
  }
}

/** `all` are the traits of one file's versions, in order of time. */
export function readerFor(all: readonly Traits[]): (version: Version) => Reader {
  const boms = guessedValues(
    all.map(({ bom }) => bom),
    suitsBom,
  )
  const endings = guessedValues(
    all.map((traits) => traits.endings),
    (own) => own === undefined,
  )

  function formOf({ traits, hasNewline, isExample }: Version, disk: Partial<Form>): Form & { assumed: string[] } {
    const assumed: string[] = []
    const from = (other: unknown, onDisk: unknown): string =>
      other ? 'as in another version' : onDisk ? 'as on disk' : 'because the history does not record it'
    let bom = traits.bom.value
    if (bom === undefined || bom === 'some') {
      const known = boms.get(traits.bom) ?? bom
      const onDisk = disk.bom && suitsBom(known, disk.bom) ? disk.bom : undefined
      bom = onDisk ?? known ?? 'none'
      assumed.push(`${BOM_NAMES[bom]}, ${from(!onDisk && boms.has(traits.bom), onDisk)}`)
    }
    const own = traits.endings.value
    const other = endings.get(traits.endings)
    const ending = own ?? other ?? disk.endings ?? 'lf'
    if (hasNewline && (own === undefined || (typeof own === 'object' && !isExample)))
      assumed.push(`${endingsName(ending)}, ${from(own ?? other, disk.endings)}`)
    return { bom, endings: ending, assumed }
  }

  return (version) => {
    if (typeof version.recorded?.content === 'function') return recordedReader(version.recorded.content)
    const read = async (): Promise<Buffer> => encode(version.text, formOf(version, {}))
    if (formOf(version, {}).assumed.length === 0) return { read }
    return {
      read,
      readLike(disk) {
        const { assumed, ...form } = formOf(version, disk ? decode(disk) : {})
        const note = `The history has its text but not its exact bytes. Assumed: ${assumed.join('; ')}.`
        return { bytes: encode(version.text, form), note }
      },
    }
  }
}
