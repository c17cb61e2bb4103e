// Agents' tools have many names for a few kinds of call. This tells the kind once, for all sources.
import { LRUCache } from 'lru-cache'
import type { CallKind, ToolBlock } from '../../shared/model.ts'

/** For a name in lower case, without its underscores. */
const NAMES: [CallKind, RegExp][] = [
  ['todo', /^(todowrite|writetodos|todos?|updateplan|task(create|update))$/],
  ['question', /^(askuser(question)?|ask|question(naire)?|requestuserinput)$/],
  ['plan', /^(exitplanmode|planexit)$/],
  ['agent', /^(agent|task|subagent|spawn|spawnagent|invokeagent|delegatetoagent|dispatch)$/],
  ['read', /^(read(many)?(files?)?|viewimage|grep(search)?|glob|ls|list(dir(ectory)?)?|find)$/],
  ['edit', /^((multi|notebook)?edit|write(file)?|(apply)?patch|(search)?replace)$/],
]
const MCP = /^mcp_/

const kindsByName = new LRUCache<string, CallKind>({
  max: 1000,
  memoMethod(name) {
    const plain = name.toLowerCase().replaceAll('_', '')
    return MCP.test(name) ? 'mcp' : (NAMES.find(([, names]) => names.test(plain))?.[0] ?? 'other')
  },
})

export const kindOfName = (name: string): CallKind => kindsByName.memo(name)

/** A server's tool can use any names for its arguments, so they say nothing of it. */
export function kindOf({ name, command, edits }: ToolBlock): CallKind {
  const named = kindOfName(name)
  return named === 'mcp' ? named : command !== undefined ? 'shell' : edits?.length ? 'edit' : named
}

/** Its result comes when the user has answered. */
export const asksUser = (name: string): boolean => kindOfName(name) === 'question' || kindOfName(name) === 'plan'
