// Converts key presses to Electron's accelerator notation, and that notation to the text that the user sees.
const IS_MAC = navigator.userAgent.includes('Macintosh')

const SHOWN: Record<string, string> = {
  Left: '←',
  Right: '→',
  Up: '↑',
  Down: '↓',
  ...(IS_MAC ? { CmdOrCtrl: '⌘', Shift: '⇧', Alt: '⌥' } : { CmdOrCtrl: 'Ctrl' }),
}

export function acceleratorOf(
  { key, code, ctrlKey, metaKey, altKey, shiftKey }: KeyboardEvent,
  isMac = IS_MAC,
): string {
  // On a layout without Latin letters, a letter key is identified by its physical position.
  const typed = /^\p{L}$/u.test(key) ? (/^[a-z]$/i.test(key) ? key.toUpperCase() : code.replace('Key', '')) : key
  const name = { ' ': 'Space', '+': '=' }[typed] ?? typed.replace('Arrow', '')
  // Shift is ignored for digits and symbols, because whether they need it depends on the keyboard layout.
  const isShifted = shiftKey && /^[A-Z]/.test(name)
  // On macOS, Ctrl with a letter moves or edits in a text field.
  const isCommand = isMac ? metaKey : ctrlKey
  const isOther = isMac ? ctrlKey : metaKey
  return [isOther && 'Other', isCommand && 'CmdOrCtrl', altKey && 'Alt', isShifted && 'Shift', name]
    .filter(Boolean)
    .join('+')
}

export function shownKeys(accelerator: string): string {
  return accelerator
    .split('+')
    .map((part) => SHOWN[part] ?? part)
    .join(IS_MAC ? '' : '+')
}

/** The shortcut that confirms a dialog, as the user reads it. */
export const CONFIRM_KEYS = shownKeys('CmdOrCtrl+Enter')
