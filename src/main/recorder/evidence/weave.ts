// A chronicle with a recording's snapshots in it, and the calls that have none.
import type { Coverage } from '../../../shared/recording.ts'
import { Chronicle, type Testimony } from '../../history/files/chronicle.ts'
import { type Evidence, RISK } from '../../history/files/evidence.ts'
import type { TreeStore } from '../../history/files/trees/store.ts'
import { resolvePath } from '../../history/paths.ts'
import { pacer } from '../../io/pacing.ts'
import { AHEAD, HEAD, indexOf, mayWrite, type Placed, type Slots, slotOf, TAIL } from './slots.ts'

const SOME_TIME = 'it changed at some time between two snapshots'
const NO_SNAPSHOT = 'No snapshot was taken after it.'
const NOT_YET = 'The recorder had not begun.'

const startsStep = (testimony: Testimony): boolean => testimony.startsStep

function evidenceBySlot({ testimonies }: Slots, placed: readonly Placed[], store: TreeStore): Map<number, Evidence[]> {
  const bySlot = new Map<number, Evidence[]>()
  const add = (slot: number, evidence: Evidence): unknown => bySlot.set(slot, [...(bySlot.get(slot) ?? []), evidence])
  const latest = new Map<string, Placed>()
  for (const each of placed) {
    const { slot, mark, doer, isByTime } = each
    if (!mark.tree) continue
    const path = resolvePath(null, mark.root)
    const last = latest.get(path)
    latest.set(path, each)
    if (last && last.mark.tree !== mark.tree) {
      // Neither snapshot may answer for the steps between them.
      const suspicion: Evidence = { type: 'suspicion', path, risk: RISK.possible, why: SOME_TIME }
      let next = indexOf(last.slot) + 1
      while (slotOf(next, AHEAD) < slot && !testimonies[next]?.startsStep) next++
      if (slotOf(next, AHEAD) < slot) add(slotOf(next, AHEAD), suspicion)
      add(slot, suspicion)
    }
    add(slot, { type: 'tree', path, hash: mark.tree, store, doer, isByTime })
  }
  return bySlot
}

export async function woven(slots: Slots, placed: readonly Placed[], store: TreeStore): Promise<Chronicle> {
  const { testimonies } = slots
  const [bySlot, chronicle, pace] = [evidenceBySlot(slots, placed, store), new Chronicle(), pacer()]
  for (const [index, testimony] of testimonies.entries()) {
    const [ahead = [], head = [], tail = []] = [AHEAD, HEAD, TAIL].map((part) => bySlot.get(slotOf(index, part)))
    const { finds = [], evidence = [] } = testimony
    const by = testimony.by.label ? testimony.by : { ...testimony.by, label: 'a snapshot' }
    chronicle.add({ ...testimony, by, finds: [...ahead, ...finds, ...head], evidence: [...evidence, ...tail] })
    await pace()
  }
  const by = { record: '', label: 'the end', actor: testimonies[0]?.by.actor }
  chronicle.add({ by, startsStep: true, finds: bySlot.get(slotOf(testimonies.length, AHEAD)) })
  return chronicle
}

/** A call between two equal snapshots changed nothing, and is no gap. */
export function gapsIn(slots: Slots, placed: readonly Placed[], family: ReadonlySet<string>): Coverage['gaps'] {
  const gaps = new Map<string, Coverage['gaps'][number]>()
  let place = 0
  let last: Placed | undefined
  for (const [index, testimony] of slots.testimonies.entries()) {
    const { record, label, actor = '' } = testimony.by
    if (!family.has(actor) || !mayWrite(testimony)) continue
    const slot = slotOf(index, TAIL)
    for (; (placed[place]?.slot ?? slot) < slot; place++) last = placed[place]
    const next = placed[place]
    const isInStep = next && !slots.testimonies.slice(index + 1, indexOf(next.slot) + 1).some(startsStep)
    if (next?.mark.tree && (isInStep || next.mark.tree === last?.mark.tree)) continue
    const reason = (isInStep ? next.mark.gap : last?.mark.gap) ?? (last || isInStep ? NO_SNAPSHOT : NOT_YET)
    if (!gaps.has(record)) gaps.set(record, { node: record, label, reason })
  }
  return [...gaps.values()]
}
