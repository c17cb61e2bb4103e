import { expect, test } from 'vitest'
import { COMMANDS } from '../../shared/commands.ts'
import { acceleratorOf } from './accelerators.ts'

const isCommand = (press, isMac) => Object.values(COMMANDS).some(({ keys }) => keys === acceleratorOf(press, isMac))

test.each(['e', 'k', 'f'])('Ctrl+%s runs a command, but on macOS only Cmd does', (key) => {
  expect([isCommand({ key, ctrlKey: true }, false), isCommand({ key, metaKey: true }, false)]).toEqual([true, false])
  expect([isCommand({ key, ctrlKey: true }, true), isCommand({ key, metaKey: true }, true)]).toEqual([false, true])
})
