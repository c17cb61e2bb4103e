// Rebuilds a step's request from the tree at its commit and the configuration that governed it.
import { parse } from 'yaml'
import { messageOf, Refusal } from '../../../shared/errors.ts'
import type { Repository } from '../../storage/git/repository.ts'
import { arr, type Json, obj, str } from '../../storage/shape.ts'
import { dispatchedRole } from './branch.ts'
import { contextTexts } from './context.ts'
import type { Trees } from './snapshots.ts'
import { type Turn, transcriptAt, turnCache } from './transcript.ts'

/** The parts of a request that follow from the repository. */
export interface Request {
  model: string | null
  system: readonly unknown[]
  messages: Turn[]
}

const textBlock = (text: string): Json => ({ type: 'text', text })

function merged(turns: readonly Turn[]): Turn[] {
  const messages: Turn[] = []
  for (const { role, content } of turns.filter((turn) => turn.content.length > 0)) {
    const last = messages.at(-1)
    if (last?.role === role) last.content = last.content.concat(content)
    else messages.push({ role, content })
  }
  return messages
}

/** litany leaves out a result whose call was compacted away, and says so in `meta.json`. */
function withoutResults(turns: readonly Turn[], ids: readonly unknown[]): Turn[] {
  return turns.map(({ role, content }) => ({
    role,
    content: content.filter((block) => !ids.includes(obj(block).tool_use_id)),
  }))
}

export class Rebuilder {
  readonly #repository: Repository
  readonly #trees: Trees
  readonly #id: string
  readonly #configHeads: readonly string[]
  /** Roles and configs are cached by commit, so that replaying every step walks the branch once. */
  readonly #roles = new Map<string, string>()
  readonly #configs = new Map<string, string>()
  readonly #turns = turnCache()

  constructor(repository: Repository, trees: Trees, id: string, configHeads: readonly string[]) {
    this.#repository = repository
    this.#trees = trees
    this.#id = id
    this.#configHeads = configHeads
  }

  async rebuild(commit: string, meta: Json): Promise<Request> {
    const role = await this.#role(commit)
    const config = str(meta.config_commit) ?? (await this.#config(commit))
    const rules = await this.#settings(config, 'manifest.yaml', role)
    const context = await contextTexts((await this.#trees.snapshot(commit)).files, rules)
    const turns = [
      { role: 'user', content: context.map(textBlock) },
      ...(await transcriptAt(this.#repository, commit, this.#turns)),
    ]
    return {
      model: str((await this.#settings(config, 'providers.yaml', role)).model) ?? null,
      system: [textBlock(await this.#system(commit, config, role))],
      messages: merged(withoutResults(turns, arr(meta.dropped_orphans))),
    }
  }

  async #system(commit: string, config: string, role: string): Promise<string> {
    const goal = (await this.#repository.text(commit, 'goal.md')) ?? ''
    const name = (await this.#repository.text(commit, 'name'))?.trim()
    const soul = (await this.#repository.text(config, 'souls', `${role}.md`)) ?? ''
    return `<goal>\n${goal}\n</goal>\n\n${name ? `Your name is ${name}.\n\n` : ''}${soul.trim()}`
  }

  async #settings(config: string, file: string, role: string): Promise<Json> {
    const text = (await this.#repository.text(config, file)) ?? ''
    try {
      return obj(obj(obj(parse(text, { logLevel: 'error' })).roles)[role])
    } catch (error) {
      throw new Refusal(`${file} is not valid YAML: ${messageOf(error)}`, { cause: error })
    }
  }

  async #role(start: string): Promise<string> {
    for await (const commit of this.#repository.ancestry(start)) {
      const role = this.#roles.get(commit.oid) ?? dispatchedRole(commit, this.#id)
      if (!role) continue
      this.#roles.set(start, role)
      return role
    }
    throw new Refusal('The commit that started the agent is not among the step’s ancestors.')
  }

  /** The nearest ancestor that lies on a config branch. */
  async #config(start: string): Promise<string> {
    for (const head of this.#configHeads.filter((oid) => !this.#configs.has(oid))) {
      for await (const { oid } of this.#repository.ancestry(head)) this.#configs.set(oid, oid)
    }
    for await (const { oid } of this.#repository.ancestry(start)) {
      const config = this.#configs.get(oid)
      if (!config) continue
      this.#configs.set(start, config)
      return config
    }
    throw new Refusal('No config branch shares a commit with the step.')
  }
}
