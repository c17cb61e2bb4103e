// The conversation as the model is given it: `messages/` in a commit, or `messages` in a step's request.
import { LRUCache } from 'lru-cache'
import { type OpenFile, readAt, withFile } from '../../io/files.ts'
import { pacer } from '../../io/pacing.ts'
import type { Repository, TreeEntry } from '../../storage/git/repository.ts'
import { parseJson } from '../../storage/json.ts'
import { arr, type Json, obj, str } from '../../storage/shape.ts'
import type { Folder } from './folder.ts'

const REQUEST = 'request.json'
const REQUEST_END_BYTES = 16 << 10
const CACHED_TURN_BYTES = 32 << 20
const MESSAGE_HEADER = /^\s*---\s*\n(\s*from: .*?)\n---\r?(?:\n|$)/s

export interface Turn {
  role: string
  content: unknown[]
}

/** What the user or another agent sent. */
export interface Message {
  header: Readonly<Record<string, string>>
  text: string
}

export function parseMessage(source: string): Message {
  const match = MESSAGE_HEADER.exec(source)
  const lines = [...(match?.[1] ?? '').matchAll(/^(\w+): (.*)$/gm)]
  return {
    header: Object.fromEntries(lines.map(([, key, value]) => [key, value])),
    text: source.slice(match?.[0].length),
  }
}

function roleOf({ name }: TreeEntry): string {
  if (name.endsWith('.md')) return 'user'
  return /^\d+-tool\.\w+$/.test(name) ? 'tool' : 'assistant'
}

async function entriesAt(repository: Repository, commit: string): Promise<TreeEntry[]> {
  const entries: TreeEntry[] = []
  for (const entry of await repository.folder(commit, 'messages')) {
    if (!/^\d+-/.test(entry.name)) continue
    // A slash in a model's id puts its entry in a subfolder.
    let file: TreeEntry | undefined = entry
    while (file?.kind === 'tree') file = (await repository.tree(file.oid))[0]
    if (file) entries.push({ ...entry, oid: file.oid })
  }
  return entries.sort((a, b) => Number.parseInt(a.name, 10) - Number.parseInt(b.name, 10))
}

/** Each step's transcript repeats the previous one, so turns are cached by the hash and name of their files. */
export function turnCache(): LRUCache<string, Turn> {
  return new LRUCache({ maxSize: CACHED_TURN_BYTES })
}

async function turnsOf(
  repository: Repository,
  entries: readonly TreeEntry[],
  cache?: LRUCache<string, Turn>,
): Promise<Turn[]> {
  const turns: Turn[] = []
  const pace = pacer()
  for (const entry of entries) {
    const key = entry.oid + entry.name
    let turn = cache?.get(key)
    if (!turn) {
      const role = roleOf(entry)
      const bytes = await repository.blob(entry.oid)
      const value = role === 'user' ? [{ type: 'text', text: bytes.toString() }] : parseJson(bytes).value
      turn = { role, content: [...arr(Array.isArray(value) ? value : obj(value).content)] }
      cache?.set(key, turn, { size: bytes.length + key.length })
      await pace()
    }
    turns.push(turn)
  }
  return turns
}

export async function transcriptAt(
  repository: Repository,
  commit: string,
  cache?: LRUCache<string, Turn>,
): Promise<Turn[]> {
  return turnsOf(repository, await entriesAt(repository, commit), cache)
}

export function turnsIn(request: Json): Turn[] {
  return arr(request.messages)
    .map(obj)
    .map(({ role, content }) => ({ role: str(role) ?? '', content: [...arr(content)] }))
}

/** The messages and tool results that arrived after the model's last turn. */
export interface PendingInput {
  /** Each message's full source, including its header. */
  messages: string[]
  results: Json[]
}

function pendingInputIn(turns: readonly Turn[]): PendingInput {
  const blocks = turns
    .slice(turns.findLastIndex(({ role }) => role === 'assistant') + 1)
    .flatMap(({ content }) => content.map(obj))
  return {
    messages: blocks.map(({ text }) => str(text) ?? '').filter((text) => MESSAGE_HEADER.test(text)),
    results: blocks.filter(({ type }) => type === 'tool_result'),
  }
}

export async function pendingInputAt(repository: Repository, commit: string): Promise<PendingInput> {
  const entries = await entriesAt(repository, commit)
  return pendingInputIn(
    await turnsOf(repository, entries.slice(entries.findLastIndex((entry) => roleOf(entry) === 'assistant') + 1)),
  )
}

/** Returns null if the request cannot be read. */
export function pendingInputFor(step: Folder): PendingInput | null {
  const request = step.json(REQUEST)
  return request && pendingInputIn(turnsIn(request))
}

function endsInMessage(request: OpenFile): boolean {
  for (let length = REQUEST_END_BYTES; length < request.stats.size; length *= 4) {
    const end = readAt(request, request.stats.size - length, length)
    const lastTurn = Math.max(end.lastIndexOf('"role": "assistant"'), end.lastIndexOf('"role":"assistant"'))
    if (lastTurn >= 0) return end.includes('\\nfrom: ', lastTurn)
  }
  return true
}

/**
 * Each request repeats the whole conversation, so parsing them all would take time quadratic in the steps. The end of
 * one is enough to show that no message follows the model's last turn.
 */
export function mayHaveNewMessages(step: Folder): boolean {
  return step.read(REQUEST, (path) => withFile(path, endsInMessage)) ?? true
}

export function goalOf(step: Folder): string | undefined {
  const system = str(obj(arr(step.json(REQUEST)?.system)[0]).text) ?? ''
  return /^<goal>\n(.*?)\n<\/goal>/s.exec(system)?.[1]
}
