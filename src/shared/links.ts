// A link names a history and a step by their ids, never by a path, so it works on any machine that has the history.

export const LINK_SCHEME = 'backtrail'
const START = `${LINK_SCHEME}://`

export interface StepAddress {
  source: string
  id: string
  node?: string
}

/** Also escapes the characters that are special to a shell or to Markdown. */
const escaped = (part: string): string =>
  encodeURIComponent(part.toWellFormed()).replace(/[!'()*~]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`)

export function linkTo({ source, id, node }: StepAddress): string {
  return START + [source, id, ...(node === undefined ? [] : [node])].map(escaped).join('/')
}

export const isLink = (text: string): boolean => text.toLowerCase().startsWith(START)

/** Returns null if the text is not a complete, valid link. */
export function addressOf(link: string): StepAddress | null {
  try {
    const parts = link.trim().slice(START.length).replace(/\/$/, '').split('/').map(decodeURIComponent)
    const [source, id, node] = parts
    return isLink(link) && source && id && parts.length <= 3 ? { source, id, node } : null
  } catch {
    return null
  }
}

export const notALink = (link: string): string =>
  `${link} is not a complete link. A link has the form ${START}SOURCE/ID/NODE.`
