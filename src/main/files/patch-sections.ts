// Splits the text of an `apply_patch` call, which several agents have, into one section for each file.

const HEADER = /^\*\*\* (Add|Update|Delete) File: (.*\S)/
const MOVE = /^\*\*\* Move to: (.*\S)/

export interface PatchSection {
  action: 'Add' | 'Update' | 'Delete'
  /** The paths are as the patch spells them. */
  name: string
  movedTo?: string
  /** The lines below the headers, with their signs. */
  lines: string[]
}

export function patchSections(patch: string): PatchSection[] {
  const sections: PatchSection[] = []
  for (const line of patch.replace(/\r?\n$/, '').split(/\r?\n/)) {
    if (line.startsWith('*** End Patch')) break
    const section = sections.at(-1)
    const [, action, name] = HEADER.exec(line) ?? []
    const movedTo = section?.lines.length === 0 ? MOVE.exec(line)?.[1] : undefined
    if (name) sections.push({ action: action as PatchSection['action'], name: name.trim(), lines: [] })
    else if (section && movedTo) section.movedTo = movedTo.trim()
    else section?.lines.push(line)
  }
  return sections
}

/** The content of the file that an `Add` section makes. */
export function addedText({ lines }: PatchSection): string {
  return lines.flatMap((line) => (line.startsWith('+') ? `${line.slice(1)}\n` : [])).join('')
}
