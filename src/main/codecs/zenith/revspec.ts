// Resolves zenith's revspecs, with zenith's order of precedence.
import { Refusal } from '../../../shared/errors.ts'
import { num, str } from '../../storage/shape.ts'
import type { Manifest, Revision } from './manifest.ts'

const UNSIGNED = /^\+?\d+$/

function refuse(message: string): never {
  throw new Refusal(message)
}

function unsigned(text: string, bits: bigint): bigint | null {
  return UNSIGNED.test(text) && BigInt(text) < 1n << bits ? BigInt(text) : null
}

const seqOf = ({ record }: Revision): number => num(record.value.seq) ?? -1
const stampOf = ({ record }: Revision): number => num(record.value.timestamp_ms) ?? Number.POSITIVE_INFINITY

function fromHead({ head }: Manifest, spec: string, suffix: string): string {
  const steps = suffix === '' ? 0n : suffix === '^' ? 1n : suffix[0] === '~' ? unsigned(suffix.slice(1), 64n) : null
  if (steps === null) refuse(`${spec} is not a revspec: only ^ or ~N can follow the head.`)
  let revision = head ?? refuse('There is no head: nothing is recorded.')
  for (let left = steps; left > 0n; left--) {
    if (!revision.parent) {
      const lost = str(revision.record.value.parent) ?? refuse(`${spec} goes past the first record.`)
      return left === 1n ? lost : refuse(`${spec} goes through ${lost}, which is not recorded.`)
    }
    revision = revision.parent
  }
  return revision.node.id
}

function atTime({ revisions }: Manifest, text: string): Revision {
  const time = unsigned(text, 128n) ?? refuse(`@time: takes Unix milliseconds, not "${text}".`)
  const earlier = revisions.filter((revision) => stampOf(revision) <= time)
  const last = earlier.sort((a, b) => stampOf(a) - stampOf(b) || seqOf(a) - seqOf(b)).at(-1)
  return last ?? refuse(`No record is from ${time} or earlier.`)
}

function latestNamed({ revisions }: Manifest, text: string): Revision {
  const named = revisions.filter(({ record }) => record.value.label === text || record.value.op_kind === text)
  return named.sort((a, b) => seqOf(a) - seqOf(b)).at(-1) ?? refuse(`No record has the label or kind "${text}".`)
}

function bySeqOrId({ revisions }: Manifest, spec: string): Revision {
  const seq = unsigned(spec, 64n)
  if (seq !== null) return revisions.find((one) => seqOf(one) === Number(seq)) ?? refuse(`No record has seq ${seq}.`)
  const matches = revisions.filter(({ record }) => record.id.startsWith(spec))
  const exact = matches.find(({ record }) => record.id === spec)
  if (!exact && matches.length > 1) refuse(`${spec} is ambiguous: ${matches.length} ids start with it.`)
  const isLabel = revisions.some(({ record }) => record.value.label === spec)
  return exact ?? matches[0] ?? refuse(`No record matches ${spec}.${isLabel ? ` Try @latest:${spec}.` : ''}`)
}

/** Returns a node id. As in zenith, a walk from the head may end on the id of a missing parent. */
export function resolveRevspec(manifest: Manifest, spelling: string): string {
  const spec = spelling.trim()
  if (spec === '') refuse('The revspec is empty.')
  const head = /^(@$|@head|HEAD)/.exec(spec)
  if (head) return fromHead(manifest, spec, spec.slice(head[0].length))
  if (spec.startsWith('@time:')) return atTime(manifest, spec.slice('@time:'.length)).node.id
  if (spec.startsWith('@latest:')) return latestNamed(manifest, spec.slice('@latest:'.length)).node.id
  return bySeqOrId(manifest, spec).node.id
}
