// Converts each message to a fact (see history/facts.ts).
import { plain } from '../../history/content.ts'
import type { Ending, Fact, Other, Part, Traits } from '../../history/facts.ts'
import { resolvePath } from '../../history/paths.ts'
import { arr, asText, fieldsOf, isObject, num, obj, str, timeOf } from '../../storage/shape.ts'
import { partsOf, SHELLS } from './parts.ts'
import { isOpen, type Message, type Session } from './records.ts'
import { spendingOf } from './usage.ts'

const RAN_A_COMMAND = 'The following tool was executed by the user'
const UNFINISHED: ReadonlySet<unknown> = new Set(['tool-calls', 'unknown'])
const EMPTY_REPLY: Ending = { cause: 'error', message: 'The reply was empty.' }
const CUT_SHORT: Part = { type: 'note', severity: 'warning', text: 'The reply was cut at the output limit.' }

type FactFields = Pick<Other, 'kind' | 'label'> & Partial<Omit<Other, 'kind'>>

/** `opencode run` puts an argument that has spaces in quotes. */
const unquoted = (text: string): string => /^"((?:[^"\\]|\\.)* .*)"\s*$/s.exec(text.slice(0, 2000))?.[1] ?? text

function textOf({ parts }: Message, isTyped: boolean): string {
  const texts = parts.filter(({ type, synthetic, ignored }) => type === 'text' && !(synthetic || ignored) === isTyped)
  return texts.map(({ text }) => str(text)).find(Boolean) ?? ''
}

function endingOf({ info }: Message): Ending | undefined {
  if (!isObject(info.error)) return undefined
  const { name, data } = info.error
  if (name === 'MessageAbortedError') return { cause: 'user' }
  const status = num(obj(data).statusCode)
  return { cause: 'error', code: status === undefined ? str(name) : `HTTP ${status}`, message: str(obj(data).message) }
}

/** A reply that has output tokens and no parts at all was not empty: its parts are missing from the store. */
function isEmptyReply({ info, parts }: Message, output = 0): boolean {
  const hasContent = parts.some(
    ({ type, text }) => type === 'tool' || type === 'file' || (type === 'text' && str(text)?.trim()),
  )
  return info.finish === 'stop' && !hasContent && (parts.length > 0 || output === 0)
}

function notesOf(ending: Ending | undefined): Part[] {
  if (ending?.cause !== 'error') return []
  return [{ type: 'note', severity: 'error', code: ending.code, text: ending.message ?? 'The model call failed.' }]
}

function promptOf(message: Message): FactFields {
  const { parts } = message
  const compaction = parts.find(({ type }) => type === 'compaction')
  if (compaction)
    return {
      kind: 'compaction',
      label: 'Conversation compacted',
      traits: { asks: true },
      fields: () => fieldsOf({ Trigger: compaction.auto ? 'auto' : 'manual' }),
    }
  const typed = textOf(message, true)
  const added = textOf(message, false)
  if (!typed && added === RAN_A_COMMAND)
    return { kind: 'command', label: 'A command', parts: [], traits: { asks: true, mark: 'run by the user' } }
  const other = parts.find(({ type }) => type === 'file' || type === 'subtask')
  if (!typed && added && !other) return { kind: 'event', label: added, traits: { asks: true } }
  const label = unquoted(typed) || (str(other?.filename) ?? str(other?.description) ?? '')
  return { kind: 'prompt', label, fields: () => fieldsOf({ Agent: str(message.info.agent) }) }
}

/** Handles the message types that only 2.x has. */
function otherOf(message: Message, shown: Part[]): FactFields {
  const { role, info } = message
  const ending = endingOf(message)
  switch (role) {
    case 'compaction': {
      const label = info.status === 'failed' ? 'Compaction failed' : 'Conversation compacted'
      return {
        kind: 'compaction',
        label,
        parts: [...shown, ...notesOf(ending)],
        ending,
        fields: () => fieldsOf({ Trigger: info.reason }),
      }
    }
    case 'shell':
      return { kind: 'command', label: '', traits: { mark: 'run by the user' } }
    case 'idle': {
      const stopped: Ending =
        info.outcome === 'failed'
          ? { ...ending, cause: 'error' }
          : { cause: info.reason === 'shutdown' ? 'stopped' : 'user' }
      const succeeded = info.outcome === 'succeeded'
      return {
        kind: 'note',
        label: '',
        traits: { final: true },
        ending: succeeded ? undefined : stopped,
        parts: succeeded ? [] : notesOf(stopped),
      }
    }
    case 'system':
    case 'synthetic':
      return { kind: 'note', label: '' }
    case 'model-switched':
    case 'agent-switched':
    case 'location-switched': {
      const [what = ''] = role.split('-')
      const to = str(info.modelID) ?? str(info.agent) ?? str(obj(info.location).directory)
      return { kind: 'event', label: `Switched ${what}${to ? ` to ${to}` : ''}` }
    }
    default:
      return {
        kind: 'event',
        label: role ? `Unknown record: ${role}` : 'A message that cannot be read',
        parts: shown.length > 0 || !role ? shown : plain(role, asText(info)),
      }
  }
}

/** Detects a shell command that the user ran. No model was called, so the message has no step parts. */
export function isUsersCommand({ role, info, parts }: Message): boolean {
  return role === 'shell' || (role === 'assistant' && !info.finish && parts.length === 1 && SHELLS.has(parts[0]?.tool))
}

/** Returns the paths that differ between the snapshots before and after the message's step. */
export function changedPaths({ info, parts }: Message): string[] {
  const root = str(obj(info.path).root) ?? null
  const files = parts.flatMap(({ type, files: list }) => (type === 'patch' ? arr(list) : []))
  return files.flatMap((file) => (typeof file === 'string' ? resolvePath(root, file) : []))
}

function baseFactOf(message: Message, session: Session): Fact {
  const { id, time, role, info } = message
  const shown = partsOf(message.parts, session)
  const spending = spendingOf(message, session.version)
  const common = { id, time, parts: shown, aliases: message.parts.flatMap((part) => str(part.id) ?? []) }
  const spent = { usage: spending.usage, model: spending.usage && str(info.modelID) }
  if (role !== 'assistant')
    return { ...common, ...spent, ...(role === 'user' ? promptOf(message) : otherOf(message, shown)) }

  const ending = endingOf(message) ?? (isEmptyReply(message, spending.usage?.output) ? EMPTY_REPLY : undefined)
  const traits: Traits = isOpen(message) || UNFINISHED.has(info.finish) ? { asks: true } : { final: true }
  const parts = [...shown, ...notesOf(ending), ...(info.finish === 'length' ? [CUT_SHORT] : [])]
  if (isUsersCommand(message)) return { ...common, kind: 'output', label: '', parts, traits, ending }
  if (info.summary === true) return { ...common, ...spent, kind: 'summary', label: '', parts, traits, ending }
  const { streamed, completed } = obj(info.time)
  const firstRun = shown.flatMap((part) => (part.type === 'result' ? (part.span?.start ?? []) : []))[0]
  return {
    ...common,
    ...spending,
    kind: 'reply',
    label:
      textOf(message, true) ||
      (ending?.cause === 'error'
        ? (ending.message ?? '')
        : parts.length === 0 && info.finish
          ? 'A reply that is not recorded'
          : ''),
    parts,
    traits,
    ending: ending ?? (info.finish === 'unknown' ? { cause: 'cut-off' } : undefined),
    startedAt: time ?? undefined,
    // 1.x records only when the whole step ended, with its tools.
    time: timeOf(streamed) ?? firstRun ?? timeOf(completed) ?? time,
    model: str(info.modelID),
    // A fork's copy has a new id, but keeps the times and counts.
    callId: spending.usage && [time, timeOf(completed), spending.contextTokens, spending.usage.output].join('-'),
    stopReason: str(info.finish),
    paths: changedPaths(message),
    fields: () => fieldsOf({ Provider: str(info.providerID), Agent: str(info.agent) }),
  }
}

/** `undoTraits` holds the traits that the session's pending undo gives the message. */
export function factOf(message: Message, session: Session, undoTraits?: Traits): Fact {
  const fact = baseFactOf(message, session)
  const isCopy = message.time !== null && session.createdAt !== null && message.time < session.createdAt
  return isCopy || undoTraits ? { ...fact, traits: { ...fact.traits, ...undoTraits, inherited: isCopy } } : fact
}

const UNDONE: Traits = { undone: true, passive: true }
/** If every message is undone, the last one still decides the status. */
const ALL_UNDONE: Traits = { undone: true }
const PARTLY_UNDONE: Traits = { mark: 'partly undone' }

/** Returns a function that gives the traits that a pending undo adds to the message at an index. */
export function undoTraitsOf(
  { revert }: Session,
  ids: readonly { id: string }[],
): (place: number) => Traits | undefined {
  const at = ids.findIndex(({ id }) => id === revert.messageID)
  const first = at < 0 ? Infinity : revert.partID ? at + 1 : at
  return (place) => (place >= first ? (first === 0 ? ALL_UNDONE : UNDONE) : place === at ? PARTLY_UNDONE : undefined)
}
