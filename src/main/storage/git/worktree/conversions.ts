// What can make a committed file differ from the file on disk: line-ending conversion, filters and hooks.

import { join, resolve } from 'node:path'
import { unlessRefused } from '../../../../shared/errors.ts'
import { statOf, toText } from '../../../io/files.ts'
import type { Host } from '../../../io/host.ts'
import { type Attributes, attributeRules, type Conversion, conversionBy } from '../attributes.ts'
import type { Checkout } from './checkout.ts'
import { expandHome, isTrue, readConfig, userGitFolder } from './config.ts'
import { textAt } from './git-folder.ts'

const COMMIT_HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit']

export class Conversions {
  readonly #checkout: Checkout
  readonly #host: Host
  readonly #config: Map<string, string>

  constructor(checkout: Checkout, host: Host) {
    this.#checkout = checkout
    this.#host = host
    this.#config = readConfig(checkout.gitFolder, host)
  }

  /** Whether `git commit` runs a hook, which may rewrite files. */
  get hasHooks(): boolean {
    const { top, common } = this.#checkout
    const configured = this.#config.get('core.hookspath')
    const folder = configured ? resolve(top, expandHome(configured, this.#host)) : join(common, 'hooks')
    const hasConfigured = this.#config.keys().some((key) => /^hook\..*\.command$/.test(key))
    return hasConfigured || COMMIT_HOOKS.some((name) => statOf(join(folder, name)))
  }

  /** The rules on disk may have changed since the commit, so a conversion by either set of rules counts. */
  async of(commit: string, names: readonly string[]): Promise<Conversion | undefined> {
    const { top, repository } = this.#checkout
    const onDisk = await this.#by(names, async (route) => textAt(join(top, ...route)))
    const inCommit = await this.#by(names, async (route) =>
      toText(Buffer.from((await unlessRefused(repository.text(commit, ...route))) ?? '')),
    )
    return inCommit === 'content' ? inCommit : (onDisk ?? inCommit)
  }

  async #by(names: readonly string[], read: (route: string[]) => Promise<string>): Promise<Conversion | undefined> {
    const attributes: Attributes = {}
    function apply(text: string, depth: number): void {
      const route = names.slice(depth).join('/')
      for (const rule of attributeRules(text)) if (rule.matches(route)) Object.assign(attributes, rule.attributes)
    }
    const own = this.#config.get('core.attributesfile')
    apply(textAt(own ? expandHome(own, this.#host) : join(userGitFolder(this.#host), 'attributes')), 0)
    for (const depth of names.keys()) apply(await read([...names.slice(0, depth), '.gitattributes']), depth)
    apply(textAt(join(this.#checkout.common, 'info', 'attributes')), 0)

    const conversion = conversionBy(attributes)
    const autocrlf = this.#config.get('core.autocrlf')
    if (conversion === 'content' || attributes.text === false || attributes.eol) return conversion
    return isTrue(autocrlf) ? 'crlf' : autocrlf?.toLowerCase() === 'input' ? 'endings' : conversion
  }
}
