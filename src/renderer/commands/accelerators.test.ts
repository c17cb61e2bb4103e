import { expect, test } from 'vitest'
import { COMMANDS } from '../../shared/commands.ts'
import { acceleratorOf } from './accelerators.ts'

test.each([
  [{ key: 'F', code: 'KeyF', ctrlKey: true, shiftKey: true }, 'CmdOrCtrl+Shift+F'],
  [{ key: 'ArrowLeft', altKey: true }, 'Alt+Left'],
  [{ key: 'а', code: 'KeyF' }, 'F'],
  [{ key: 'E', code: 'KeyE' }, 'E'],
  [{ key: '1', code: 'Digit1', shiftKey: true }, '1'],
  [{ key: '+', metaKey: true, shiftKey: true }, 'CmdOrCtrl+='],
])('%o is %s, whatever the layout', (event, keys) => expect(acceleratorOf(event)).toBe(keys))

test('no two commands share their keys', () => {
  const keys = Object.values(COMMANDS).flatMap((command) => command.keys ?? [])
  expect([...new Set(keys)]).toEqual(keys)
})
