// A notation for the history of one file. Only this module knows how events are built, so the test tables do not depend
// on their shape.

import { MISMATCH } from '../edit.ts'
import { EventLog } from '../event-log.ts'
import { RISK } from '../events.ts'
import { FileResolver } from '../file-resolver.ts'
import { decode, writtenContent } from '../text-form.ts'

const ROOT = '/project'
const FILE = 'file.txt'
const OTHER = `${ROOT}/other.txt`

const event = (label, ...events) => ({ label, events, path: `${ROOT}/${FILE}`, actor: 'agent' })

function replaced(text, from, to) {
  const parts = text.split(from)
  if (parts.length === 1) return MISMATCH
  return parts.length === 2 ? parts.join(to) : null
}

function stored(name, content, { mode = null, damage } = {}) {
  return event('backup', { type: 'content', content, recorded: { name, mode: () => mode, damage } })
}

function written(content, traits) {
  return event('write', { type: 'change' }, { type: 'content', content: () => content, ...traits })
}

/** Marks a moment at which the file's state is wanted. */
export const NOW = Symbol('now')

export const step = () => ({ ...event('step'), startsStep: true })

/** A read shows no line endings or BOM, unless they are given. */
export const read = (text, { endings, bom } = {}) =>
  event('read', { type: 'content', content: () => ({ text, endings, bom }) })
export const lostRead = () => event('read', { type: 'content', content: () => null })
export const partialRead = (part) =>
  event('partial read', { type: 'partial-read', fits: (text) => text.includes(part) })
export const notFound = () => event('failed read', { type: 'content', content: 'absent' })

export const backup = (raw, mode) => stored(`${raw} ${mode}`, () => decode(Buffer.from(raw)), { mode })
export const backupOfAbsence = () => stored('absent', 'absent')
export const lostBackup = (damage) => stored('lost', () => null, { damage })

export const write = (raw) => written(writtenContent(raw), { keeps: ['mode'] })
/** A write by a tool that keeps the file's line endings and BOM. */
export const rewrite = (text, { bom, convertsMixedEndings } = {}) =>
  written({ text, bom }, { keeps: ['bom', 'endings', 'mode'], convertsMixedEndings })

/** The edit's result is unknown if the text that it replaces occurs twice. */
export function edit(from, to, { endings, mayMixEndings } = {}) {
  const forward = (text) => replaced(text, from, to)
  const backward = (text) => replaced(text, to, from)
  return event('edit', { type: 'change', edit: () => ({ forward, backward }), endings, mayMixEndings })
}
export const opaqueChange = () => event('change', { type: 'change' })
export const remove = () => event('removal', { type: 'removal', isFile: true })
export const moveFromOther = () => event('move', { type: 'change', movedFrom: OTHER, keepsContent: true })

export const mayWrite = (degree) => event(`${degree} write`, { type: 'possible-write', risk: RISK[degree] })
export const externalModification = ({ isReadAgain } = {}) =>
  event('external modification', { type: 'modified-externally', isReadAgain })

export const inOther = (original) => ({ ...original, path: OTHER })
export const bySubagent = (original) => ({ ...original, actor: 'subagent' })
export const byCommand = (original) => ({ ...original, isCommand: true })

async function described(snapshot) {
  if (!snapshot) return { state: 'not listed' }
  const [unknown] = snapshot.unknown
  if (unknown)
    return { state: 'unknown', reason: unknown.reason, exists: unknown.exists, lastChange: unknown.lastChange }
  const [file] = snapshot.files
  const { doubt, origin, mode, version, lastChange, isUntouched } = file
  const text =
    file.kind === 'absent' ? 'absent' : await file.read().then(String, ({ message }) => `refused: ${message}`)
  const state = doubt ? `${text} (${doubt.seen} seen, ${doubt.isLikely ? 'likely' : 'possible'})` : text
  const assumed = file.readLike?.(null).note.split('Assumed: ')[1] ?? 'nothing'
  return { state, reason: doubt?.reason, origin, mode, version, lastChange, isUntouched, assumed }
}

/** The file at each `NOW`. Its `state` is the text or "absent", with any doubt in brackets, or "unknown". */
async function timeline(events) {
  const log = new EventLog()
  const ticks = []
  for (const [index, each] of events.entries()) {
    if (each === NOW) {
      ticks.push(log.index.clock)
      continue
    }
    const { label, actor, isCommand, path, startsStep = false } = each
    const events = each.events.map((piece) => ({ ...piece, path }))
    log.add({ by: { record: String(index), label, actor, isCommand }, startsStep, events })
  }
  const resolver = new FileResolver(log, ROOT)
  const moments = []
  for (const tick of ticks) moments.push(await described(await resolver.at(tick, FILE)))
  return moments
}

/** One property of the file at each `NOW`. */
export async function atEachMoment(property, events) {
  const moments = await timeline(events)
  return moments.map((moment) => moment[property])
}
