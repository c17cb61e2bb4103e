// A tree store over a tool's shadow git repositories. It also knows which files git ignores or converts.
import ignore, { type Ignore } from 'ignore'
import { LRUCache } from 'lru-cache'
import { Refusal } from '../../../shared/errors.ts'
import { largeCache } from '../../io/caches.ts'
import { toText } from '../../io/files.ts'
import {
  type AttributeRule,
  type Attributes,
  attributeRules,
  type Conversion,
  conversionBy,
} from '../../storage/git/attributes.ts'
import { oidOf } from '../../storage/git/object.ts'
import { parseTree, type TreeEntry } from '../../storage/git/repository.ts'
import type { ShadowObjects } from '../../storage/git/shadow.ts'
import { entryAt, type Folder, type TreeStore } from './store.ts'

const CACHED_ENTRIES = 200_000
const CACHED_RULES = 500
/** How long an object is remembered as missing. It may reappear, as when a project's disk is plugged in again. */
const MISSING_MS = 2000

/** A .gitignore or .gitattributes blob, and the path from its folder to the file that is being tested. */
interface RuleFile {
  oid: string
  route: string
}

/**
 * Rejects names that are no single path segment, and those that are not UTF-8, which would decode to a different name.
 */
const isUsable = ({ name }: TreeEntry): boolean => !/^\.{0,2}$|[/\ufffd]/.test(name)
const ignoring = (rules: string): Ignore => ignore({ ignorecase: false, allowRelativePaths: true }).add(rules)

export class GitTrees implements TreeStore {
  readonly hashing = 'git'
  readonly #objects: ShadowObjects
  readonly #excluded: Ignore
  readonly #folders = new LRUCache<string, Folder>({ maxSize: CACHED_ENTRIES, sizeCalculation: ({ size }) => size + 1 })
  readonly #present = new Set<string>()
  readonly #missingSince = new Map<string, number>()
  readonly #ignores = largeCache<Ignore>(CACHED_RULES)
  readonly #attributes = largeCache<AttributeRule[]>(CACHED_RULES)

  /** `excluded` is the text of the repositories' own ignore rules, such as `info/exclude`. */
  constructor(objects: ShadowObjects, excluded = '') {
    this.#objects = objects
    this.#excluded = ignoring(excluded)
  }

  folder(hash: string): Folder | null {
    return this.#parsed(this.#folders, hash, 'tree', (bytes) => {
      const entries = parseTree(hash, bytes).filter(isUsable)
      return new Map(entries.map((entry) => [entry.name, entry]))
    })
  }

  has(hash: string): boolean {
    if (this.#present.has(hash)) return true
    if (this.#isMissing(hash)) return false
    if (this.#objects.has(hash)) this.#present.add(hash)
    else this.#missingSince.set(hash, performance.now())
    return this.#present.has(hash)
  }

  whyMissing(hash: string): string | undefined {
    return this.#objects.whyLeftOut(hash)
  }

  read(hash: string): Buffer {
    return this.#objects.read(hash, 'blob')
  }

  hashOf(content: Buffer): string {
    return oidOf({ type: 'blob', content })
  }

  mayOmit(tree: string, route: string, holder: string): boolean {
    const files = this.#ruleFiles(tree, route, '.gitignore')
    let isIgnored = this.#excluded.ignores(route)
    for (const file of files) {
      const rules = this.#parsed(this.#ignores, file.oid, 'blob', (bytes) => ignoring(toText(bytes)))
      if (!rules) return isIgnored || !this.#wasIncluded(holder, route, files)
      const { ignored, unignored } = rules.test(file.route)
      isIgnored = ignored || (isIgnored && !unignored)
    }
    return isIgnored
  }

  conversionOf(tree: string, route: string): Conversion | undefined {
    const attributes: Attributes = {}
    for (const file of this.#ruleFiles(tree, route, '.gitattributes')) {
      const rules = this.#parsed(this.#attributes, file.oid, 'blob', (bytes) => attributeRules(toText(bytes)))
      // The .gitattributes blob is missing, so assume the most common rule.
      if (!rules) attributes.text = 'auto'
      for (const rule of rules ?? []) if (rule.matches(file.route)) Object.assign(attributes, rule.attributes)
    }
    return conversionBy(attributes)
  }

  /**
   * For a missing .gitignore blob: if `holder` used the same rules and contains the file, the file is not ignored. That
   * does not follow if the file's blob is missing too. It then came from the project's index, which can track an
   * ignored file.
   */
  #wasIncluded(holder: string, route: string, files: readonly RuleFile[]): boolean {
    const entry = entryAt(this, holder, route)
    const areSame = JSON.stringify(files) === JSON.stringify(this.#ruleFiles(holder, route, '.gitignore'))
    return areSame && Boolean(entry && this.has(entry.oid))
  }

  /** The rule files called `name` in the folders that lead to `route`, outermost first. */
  #ruleFiles(tree: string, route: string, name: string): RuleFile[] {
    const files: RuleFile[] = []
    let folder = this.folder(tree)
    let rest = route
    while (folder) {
      const rules = folder.get(name)
      const end = rest.indexOf('/')
      if (rules?.kind === 'file') files.push({ oid: rules.oid, route: rest })
      const next = end < 0 ? undefined : folder.get(rest.slice(0, end))
      folder = next?.kind === 'tree' ? this.folder(next.oid) : null
      rest = rest.slice(end + 1)
    }
    return files
  }

  #isMissing(hash: string): boolean {
    return performance.now() - (this.#missingSince.get(hash) ?? -Infinity) < MISSING_MS
  }

  #parsed<T extends object>(
    cache: LRUCache<string, T>,
    hash: string,
    type: string,
    parse: (bytes: Buffer) => T,
  ): T | null {
    const cached = cache.get(hash)
    if (cached || this.#isMissing(hash)) return cached ?? null
    try {
      const parsed = parse(this.#objects.read(hash, type))
      cache.set(hash, parsed)
      return parsed
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      this.#missingSince.set(hash, performance.now())
      return null
    }
  }
}
