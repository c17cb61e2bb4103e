// Agents' tools have many names for a few kinds of call. This classifies them once, for all sources.
import { LRUCache } from 'lru-cache'
import type { CallKind, ToolBlock } from '../../shared/model.ts'

/** The patterns match a tool's name in lower case, without underscores. */
const NAMES: [CallKind, RegExp][] = [
  ['todo', /^(todowrite|writetodos|todos?|updateplan|task(create|update))$/],
  ['question', /^(askuser(question)?|ask|question(naire)?|requestuserinput)$/],
  ['plan', /^(exitplanmode|planexit)$/],
  ['agent', /^(agent|task|subagent|spawn|spawnagent|invokeagent|delegatetoagent|dispatch)$/],
  ['read', /^(read(many)?(files?)?|view(image)?|grep(search)?|rg|glob|ls|list(dir(ectory)?)?|find)$/],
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

/** An MCP tool can use any argument names, so its `command` or edits do not decide its kind. */
export function kindOf({ name, command, edits }: ToolBlock): CallKind {
  const named = kindOfName(name)
  return named === 'mcp' ? named : command !== undefined ? 'shell' : edits?.length ? 'edit' : named
}

/** Whether a call to this tool waits for the user to answer. */
export const asksUser = (name: string): boolean => kindOfName(name) === 'question' || kindOfName(name) === 'plan'
