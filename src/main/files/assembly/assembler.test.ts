import fs from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { Refusal } from '../../../shared/errors.ts'
import { pi } from '../../codecs/pi/index.ts'
import { header, homeOf, NAME, prompt, step } from '../../codecs/pi/testing/sessions.ts'
import { openIn } from '../../testing/fixtures.ts'
import { statesAt } from '../../testing/states.ts'
import { RISK } from '../events.ts'
import { Assembler } from './assembler.ts'

/** A session with one subagent. A transcript's next read throws the error that `failures` holds for it. */
function sessionWithSubagent() {
  const stamps = { root: '1', child: '1' }
  const failures = new Map()
  const reads = []
  const spawn = { child: 'child', label: 'task', from: 0, to: 1, riskIfMissing: RISK.named }
  const transcriptOf = ({ ref: id, reader }) => ({
    id,
    parent: id === 'child' ? 'root' : undefined,
    batches: [{ by: { record: reader, label: '', actor: id }, startsStep: true }],
    spawns: id === 'root' ? [spawn] : [],
  })
  const assembler = new Assembler({
    keyOf: (id) => id,
    stampOf: (id) => stamps[id],
    async read(id) {
      reads.push(id)
      const failure = failures.get(id)
      failures.delete(id)
      if (failure) throw failure
      return `${id} ${stamps[id]}`
    },
    relatives: () => ['root', 'child'],
    events: async (transcripts) => ({ transcripts: transcripts.map(transcriptOf) }),
  })
  const load = () => assembler.load('root')
  const records = async () => (await load()).log.batches.map(({ by }) => by.record || 'missing')
  return { stamps, failures, reads, load, records }
}

describe('an assembler', () => {
  test('returns the same session while nothing changes', async () => {
    const { load, reads } = sessionWithSubagent()
    expect(await load()).toBe(await load())
    expect(reads).toEqual(['root', 'child'])
  })

  test('reads only the transcript that changed', async () => {
    const { stamps, records, reads } = sessionWithSubagent()
    await records()
    stamps.child = '2'
    expect(await records()).toEqual(['root 1', 'child 2'])
    expect(reads).toEqual(['root', 'child', 'child'])
  })

  test('takes a subagent whose read is refused for missing, until it can be read', async () => {
    const { failures, records } = sessionWithSubagent()
    failures.set('child', new Refusal('It is gone.'))
    expect(await records()).toEqual(['root 1', 'missing'])
    expect(await records()).toEqual(['root 1', 'child 1'])
  })

  test.each([
    ['a refusal of the session', 'root', new Refusal('It is gone.')],
    ['a fault in the read of a subagent', 'child', new TypeError('It is a fault.')],
  ])('passes on %s, and then tries again', async (_, id, error) => {
    const { failures, records } = sessionWithSubagent()
    failures.set(id, error)
    await expect(records()).rejects.toBe(error)
    expect(await records()).toEqual(['root 1', 'child 1'])
  })
})

test('a pi session whose file could not be read is read again', async () => {
  const home = homeOf([header(), prompt('ask'), step('write', ['write', { path: 'a', content: 'one' }, 'ok'])], NAME)
  const path = join(home, 'sessions', NAME)
  const history = await openIn(pi, path)
  fs.renameSync(path, `${path}.away`)
  await expect(statesAt(history, 'write')).rejects.toThrow()
  fs.renameSync(`${path}.away`, path)
  expect(await statesAt(history, 'write')).toEqual({ a: 'one' })
})
