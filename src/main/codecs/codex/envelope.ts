// An editor or the desktop app sends its context and the user's request as one text, with a heading between them.

const REQUEST_HEADING = /^## My request(?: for Codex)?:[ \t]*/gm
/** The short heading is one that a person might type too, so it counts only after a heading or a tag like the app's. */
const CONTEXT_START = /^\s*(?:#{1,2} [^\n]*:[ \t]*(?:\r?\n|$)|<[a-z]+[-_])/
const ATTACHMENT = /^## (.+?): (?:[/~\\]|[A-Za-z]:[\\/])/gm

export interface Envelope {
  context: string
  request: string
  /** The names of the attached files. A long paste becomes one, and then the request can be empty. */
  attachments: string[]
}

export function openEnvelope(text: string): Envelope {
  const heading = text.includes('## My request') ? [...text.matchAll(REQUEST_HEADING)].at(-1) : undefined
  const context = text.slice(0, heading?.index ?? 0)
  if (!heading || !(heading[0].includes('Codex') || !context.trim() || CONTEXT_START.test(context)))
    return { context: '', request: text, attachments: [] }
  return {
    context,
    request: text.slice(heading.index + heading[0].length).trimStart(),
    attachments: Array.from(context.matchAll(ATTACHMENT), ([, name = '']) => name),
  }
}
