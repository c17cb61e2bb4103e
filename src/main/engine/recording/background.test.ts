import { expect, test } from 'vitest'
import { windowsArgument } from './background.ts'

test.each([
  ['C:\\my shop', '"C:\\my shop"'],
  ['D:\\', '"D:\\\\"'],
  ['a\\" --b', '"a\\\\\\" --b"'],
])('%s stays one argument on Windows', (text, quoted) => {
  expect(windowsArgument(text)).toBe(quoted)
})
