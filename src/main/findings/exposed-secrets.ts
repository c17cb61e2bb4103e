// `secret`: a secret reached the model, or was written to a file that git does not ignore. Masking errs towards
// hiding too much. A finding must not, so only what looks like a working credential counts. No finding quotes it.
import { stripVTControlCharacters } from 'node:util'
import type { Finding } from '../../shared/findings.ts'
import type { Block, NodeBody } from '../../shared/model.ts'
import { subjectOf } from '../history/tools.ts'
import { findSecrets } from '../secrets/secrets.ts'
import { repositoryRootOf } from '../storage/git/worktree/git-folder.ts'
import { GitIgnore } from '../storage/git/worktree/git-ignore.ts'
import { isInProject, isSample } from './file-kinds.ts'
import { agentsLinesOf, hasAgentsPart, listed, mayHaveAdded, nodesChanging, type Run, textsOf } from './run.ts'
import type { Step } from './steps.ts'

const NAMES: [RegExp, string][] = [
  [/PRIVATE KEY/, 'A private key'],
  [/^(?:gh[pousr]_|github_pat_)/, 'A GitHub token'],
  [/^glpat-/, 'A GitLab token'],
  [/^sk-/, 'An API key'],
  [/^[sr]k_live_\w{24}/, 'A Stripe key'],
  [/^xox[a-z]-|hooks\.slack\.com/, 'A Slack token'],
  [/^npm_/, 'An npm token'],
  [/^AIza/, 'A Google API key'],
]
/** The detector is slow, and finds nothing that counts in a text without one of these. */
const MAY_HOLD_SECRET =
  /PRIVATE KEY|gh[pousr]_|github_pat_|glpat-|\bsk-|k_live_|xox[a-z]-|hooks\.slack|npm_\w{30}|AIza|(?:KEY|SECRET|TOKEN|PASSW(?:OR)?D)["']? ?[=:]|_key ?=|:\/\/[^\s/:]*:[^\s/]+@/
const MADE_UP =
  /example|sample|test|local|fake|dummy|mock|demo|placeholder|your|change|redacted|secret|passw|xxxx|\.\.\.|\*\*\*|…|[<>{}]/i
const AFTER_VARIABLE = /\b(?:[A-Z\d_]*(?:KEY|SECRET|TOKEN|PASSW(?:OR)?D)|aws_secret_access_key)["']? ?[=:] ?["']?$/
const AFTER_PUBLIC_VARIABLE = /(?:PUBLIC|PUBLISHABLE|ANON)\w*["']? ?[=:] ?["']?$/
const REMOTE_HOST = /^@(?!127\.|0\.0\.0\.0|[\w.-]*(?:example|local|test))[\w-]+\.[\w.-]+/
const SHORTEST = { value: 16, password: 10, key: 120 }
const FEWEST_CHARACTERS = 8
const CONTEXT = 80
/** Files that are nearly always git-ignored. The pattern is used where the project is not on this machine. */
const USUALLY_IGNORED = /(^|\/)\.env|\.local(\.|$)|\.dev\.vars$/

/** What to call the secret, or undefined if it does not look like a working one. */
function nameOf(value: string, before: string, after: string): string | undefined {
  const name = NAMES.find(([pattern]) => pattern.test(value))?.[1]
  if (value.includes('PRIVATE KEY')) return value.length >= SHORTEST.key ? name : undefined
  if (MADE_UP.test(value) || new Set(value).size < FEWEST_CHARACTERS || AFTER_PUBLIC_VARIABLE.test(before))
    return undefined
  if (name) return name
  if (/^[sr]k_/.test(value)) return undefined
  if (REMOTE_HOST.test(after)) return value.length >= SHORTEST.password && /\d/.test(value) ? 'A password' : undefined
  return value.length >= SHORTEST.value && /\d/.test(value) && AFTER_VARIABLE.test(before) ? 'A secret' : undefined
}

/** Maps each secret in the text to what it is called. */
function credentialsIn(raw: string): Map<string, string> {
  const found = new Map<string, string>()
  if (!MAY_HOLD_SECRET.test(raw)) return found
  const text = stripVTControlCharacters(raw)
  for (const [start, end] of findSecrets(text)) {
    const value = text.slice(start, end)
    const name = nameOf(value, text.slice(Math.max(0, start - CONTEXT), start), text.slice(end, end + CONTEXT))
    if (name) found.set(value, name)
  }
  return found
}

/** What the model was sent in a block. What it wrote itself it had either seen before or made up. */
function sentIn(block: Block, isPrompt: boolean): string {
  if (block.type === 'plain' || (block.type === 'text' && isPrompt)) return block.text
  if (block.type !== 'tool' || block.edits) return ''
  const readsSample = subjectOf(block.name, block.input)
    .split(/\s+/)
    .some((word) => /[./]/.test(word) && isSample(word.split('/').slice(-3).join('/')))
  return readsSample ? '' : `${block.output ?? ''}\n${block.stderr ?? ''}`
}

export class ExposedSecrets {
  /** Where each secret first reached the model. */
  readonly #sent = new Map<string, { node: string; name: string; place: string }>()

  note({ node, isPrompt }: Step, { blocks }: NodeBody): void {
    for (const block of blocks) {
      const place = block.type === 'tool' ? 'the output of a call' : isPrompt ? 'a prompt' : 'its context'
      for (const [secret, name] of credentialsIn(sentIn(block, isPrompt)))
        if (!this.#sent.has(secret)) this.#sent.set(secret, { node, name, place })
    }
  }

  async findings(run: Run): Promise<Finding[]> {
    const sent = Array.from(
      Map.groupBy(this.#sent.values(), ({ node }) => node),
      ([node, group]): Finding => {
        const what = group.length > 1 ? `${group.length} secrets` : group[0]?.name
        const text = `${what} reached the model in ${group[0]?.place}.`
        return { id: `secret ${node}`, kind: 'secret', node, text, paths: [], action: 'show' }
      },
    )
    return [...(await writtenSecrets(run)), ...sent]
  }
}

async function writtenSecrets(run: Run): Promise<Finding[]> {
  const { folder } = run
  if (folder !== null && repositoryRootOf(folder) === null) return []
  const ignore = folder === null ? null : new GitIgnore(folder, run.host)
  const findings: Finding[] = []
  for (const pair of run.changes.files) {
    const { path, after } = pair
    if (!isInProject(path) || isSample(path) || after?.isPrivate || !hasAgentsPart(pair)) continue
    if (!(await mayHaveAdded(pair, MAY_HOLD_SECRET))) continue
    const lines = await agentsLinesOf(pair)
    const removed = textsOf(lines, 'removed').join('\n')
    const [secret, name] =
      credentialsIn(textsOf(lines, 'added').join('\n'))
        .entries()
        .find(([value]) => !removed.includes(value)) ?? []
    if (secret === undefined || (ignore ? ignore.statusOf(path).isIgnored : USUALLY_IGNORED.test(path))) continue
    const writing = pair.calls().find(({ stated }) =>
      textsOf(stated?.()?.lines() ?? [], 'added')
        .join('\n')
        .includes(secret),
    )
    const node = (writing && run.steps.of(writing.record)?.node) ?? nodesChanging(pair, run)[0]
    const text = `${name} was written to ${listed([path])}${ignore ? ', which git does not ignore' : ''}.`
    if (node) findings.push({ id: `secret ${path}`, kind: 'secret', node, text, paths: [path], action: 'revert' })
  }
  return findings
}
