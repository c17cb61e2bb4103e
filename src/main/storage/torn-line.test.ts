import { expect, test } from 'vitest'
import { recordAfterTear } from './torn-line.ts'

const TORN = JSON.stringify({ type: 'a', data: { text: 'é, {"x": [\\', parts: [{ type: 'b' }, { type: 'c' }] } })
const WHOLE = { type: 'next', data: { text: '} " {\\', inner: { type: 'd' } } }

test('a torn record alone never gives one of its parts as a record', () => {
  const bytes = Buffer.from(TORN)
  for (let cut = 1; cut < bytes.length; cut++) {
    expect(recordAfterTear(bytes.subarray(0, cut))).toBeUndefined()
    expect(recordAfterTear(bytes.subarray(cut))).toBeUndefined()
  }
})

test.each(['', '\r'])('the record after a tear is recovered, unless it stands where a value belongs (%#)', (ending) => {
  const bytes = Buffer.from(TORN)
  const lost = []
  for (let cut = 1; cut <= bytes.length; cut++) {
    const torn = bytes.subarray(0, cut)
    const found = recordAfterTear(Buffer.concat([torn, Buffer.from(JSON.stringify(WHOLE) + ending)]))
    if (found) expect(found).toEqual({ start: cut, value: WHOLE })
    else lost.push(torn.toString().slice(-2))
  }
  expect(lost).toEqual(['":', '",', '":', '":', '",', '":', ':[', '":', '},', '":'])
})

test('a record is recovered after the NUL bytes that a crash leaves', () => {
  expect(recordAfterTear(Buffer.from('\0\0\0{"type":"a"}'))).toEqual({ start: 3, value: { type: 'a' } })
})
