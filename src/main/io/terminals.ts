// Names the terminal that a process runs in. Its ancestors decide, because a variable such as TMUX_PANE is also
// inherited by an editor or another terminal that was started from that pane.
import type { RunningProcess } from './process-table.ts'

/** A pattern for the name of a process, what users call it, and the variable that holds the id of its pane. */
const TERMINALS: [pattern: RegExp, name: string, paneVariable?: string][] = [
  [/^tmux\b/, 'tmux', 'TMUX_PANE'],
  [/^zellij$/, 'Zellij', 'ZELLIJ_PANE_ID'],
  [/^wezterm/, 'WezTerm', 'WEZTERM_PANE'],
  [/^screen$/i, 'screen'],
  [/^sshd/, 'SSH'],
  [/^code($| Helper| - |-insiders)/i, 'VS Code'],
  [/^cursor($| Helper)/i, 'Cursor'],
  [/^zed(-editor)?$/i, 'Zed'],
  [/^n?vim$/, 'Vim'],
  [/^iTerm/, 'iTerm2'],
  [/^Terminal$/, 'Terminal'],
  [/^WindowsTerminal$/, 'Windows Terminal'],
  [/^ghostty$/, 'Ghostty'],
  [/^kitty$/, 'kitty'],
  [/^alacritty$/, 'Alacritty'],
  [/^warp/, 'Warp'],
  [/^(gnome-terminal|ptyxis|kgx$)/, 'GNOME’s terminal'],
  [/^konsole$/, 'Konsole'],
  [/^xterm$/, 'xterm'],
]

export const PANE_VARIABLES: readonly string[] = TERMINALS.flatMap(([, , variable]) => variable ?? [])

/** Such as "tmux pane %3 (pts/1)", "iTerm2 (ttys004)" or "terminal pts/2". `ancestors` has the nearest first. */
export function terminalOf(
  { tty }: RunningProcess,
  ancestors: readonly RunningProcess[],
  variables: Readonly<Record<string, string>> = {},
): string | undefined {
  const [terminal] = ancestors.flatMap(({ name }) => TERMINALS.filter(([pattern]) => pattern.test(name)))
  if (!terminal) return tty ? `terminal ${tty}` : undefined
  const [, name, paneVariable = ''] = terminal
  const pane = variables[paneVariable] ?? ''
  return `${name}${/^%?\d+$/.test(pane) ? ` pane ${pane}` : ''}${tty ? ` (${tty})` : ''}`
}
