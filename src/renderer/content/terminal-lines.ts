// What a terminal would have shown of a program's output.
import Anser from 'anser'

export interface StyledText {
  text: string
  colour?: string
  isBold?: boolean
}

const NAMED = /^ansi-(?:bright-)?(red|green|yellow|blue|magenta|cyan)$/

/** Only named colours are kept, and they are mapped to the theme's, so that output is readable in both themes. */
function colourOf({ fg, bg, decorations }: Anser.AnserJsonEntry): string | undefined {
  const name = NAMED.exec(fg ?? '')?.[1] ?? NAMED.exec(bg ?? '')?.[1]
  if (name) return `var(--ink-${name})`
  return fg === 'ansi-bright-black' || decorations?.includes('dim') ? 'var(--text-muted)' : undefined
}

/** After a carriage return, new text takes the line's place, as in a progress bar. */
export function terminalLines(output: string): StyledText[][] {
  const lines: StyledText[][] = [[]]
  let hasReturned = false
  for (const entry of Anser.ansiToJson(output, { use_classes: true, remove_empty: true, hyperlinks: true })) {
    const style = { colour: colourOf(entry), isBold: entry.decorations?.includes('bold') }
    for (const text of entry.content.split(/([\r\n])/)) {
      if (text === '') continue
      if (text === '\n') lines.push([])
      else if (text !== '\r' && hasReturned) lines[lines.length - 1] = [{ text, ...style }]
      else if (text !== '\r') lines.at(-1)?.push({ text, ...style })
      hasReturned = text === '\r'
    }
  }
  while (lines.length > 1 && lines.at(-1)?.length === 0) lines.pop()
  return lines
}
