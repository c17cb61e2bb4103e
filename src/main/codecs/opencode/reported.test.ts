// Cases from users' reports, beyond those of the fixture opencode-reported.
import { expect, test } from 'vitest'
import { closingOf } from '../../history/summary.ts'
import { factOf } from './facts.ts'

const SESSION = { version: '1.19.5', createdAt: 0, directory: '/shop' }
const tokens = { input: 10, output: 4, reasoning: 0, cache: { read: 0, write: 0 } }
const finish = { type: 'step-finish', tokens }
const text = (said) => ({ type: 'text', text: said })

function replyWith(parts, more) {
  const info = { finish: 'stop', modelID: 'm', time: { completed: 2 }, tokens, ...more }
  return factOf({ id: 'msg', time: 1, role: 'assistant', info, parts }, SESSION)
}

test('a reply counts its own tokens only where it has no step', () => {
  expect(replyWith([]).usage).toMatchObject({ input: 10, output: 4 })
  expect(replyWith([finish, finish]).usage).toMatchObject({ input: 20, output: 8 })
})

test('counts that are written as strings are read', () => {
  const asText = { total: '14', input: '10', output: '4', reasoning: '3' }
  expect(replyWith([{ ...finish, tokens: asText }]).usage).toMatchObject({ input: 10, output: 4 })
})

test.each([
  ['failed', [{ type: 'step-start' }, text(' '), finish], {}],
  ['failed', [], { tokens: undefined }],
  ['complete', [text('Done'), finish], {}],
  ['complete', [], {}],
])('a session is %s after a reply of %j', (status, parts, info) => {
  expect(closingOf([replyWith(parts, info)]).status).toBe(status)
})

test('-fast is a priority tier, unless it is part of the model’s name', () => {
  expect(replyWith([finish], { modelID: 'gpt-5.5-fast' }).usage).toMatchObject({ model: 'gpt-5.5', fast: true })
  expect(replyWith([finish], { modelID: 'grok-4-fast' }).usage.fast).toBeUndefined()
})
