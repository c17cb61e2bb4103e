// OpenCode copies file content from its snapshots into its records: each turn's diffs into the prompt, and the diff of
// an undo into the session. A bundle must not hand on there what it leaves out of the snapshots.
import { resolvePath } from '../../history/paths.ts'
import { readBytes, toText } from '../../io/files.ts'
import { pacer } from '../../io/pacing.ts'
import type { Extract } from '../../storage/extract.ts'
import { parseJson } from '../../storage/json.ts'
import { arr, isObject, obj, str } from '../../storage/shape.ts'
import { readInPlace } from '../../storage/sqlite/in-place.ts'
import { sessionRows } from './layouts/session-rows.ts'
import { messagesIn, type SessionRef } from './records.ts'
import { recordsOf } from './stores.ts'
import { requiredSession } from './summary.ts'

const DIFFS = /"diffs?"\s*:|"revert"\s*:/

/** The folders that the names in the sessions' diffs may be relative to. */
async function rootsOf(refs: readonly SessionRef[]): Promise<Set<string>> {
  const roots = new Set<string>()
  const pace = pacer()
  for (const ref of refs) {
    const records = recordsOf(ref)
    const own = new Set<string>()
    for (const [, { info }] of messagesIn(records, records.heads())) {
      own.add(str(obj(info.path).root) ?? '')
      await pace()
    }
    own.delete('')
    // Outside git, the root is the disk's, and there are no diffs.
    own.delete('/')
    for (const root of own.size > 0 ? own : [requiredSession(records, ref).directory ?? '/']) roots.add(root)
  }
  return roots
}

function withoutDiff(revert: unknown): unknown {
  const { messageID, partID, snapshot } = obj(revert)
  return isObject(revert) ? { messageID, partID, snapshot } : revert
}

const redactedRevert = (text: string): string => JSON.stringify(withoutDiff(parseJson(text).value) ?? null)

/** `text` is the JSON of a session or a message. It is returned as it is unless something must go. */
function redacted(text: string, isWithheld: (file: string) => boolean): string {
  const start = text.search(DIFFS)
  if (start < 0) return text
  const { value } = parseJson(text)
  // A damaged record cannot be filtered, and stays damaged when it is cut.
  if (!isObject(value)) return text.slice(0, start)
  const diffs = arr(obj(value.summary).diffs).map(obj)
  const withheld = new Set(diffs.filter(({ file }) => isWithheld(str(file) ?? '')))
  if (withheld.size === 0 && !isObject(value.revert)) return text
  const kept = diffs.map((diff) => (withheld.has(diff) ? { file: diff.file, status: diff.status } : diff))
  const summary = withheld.size > 0 ? { ...obj(value.summary), diffs: kept } : value.summary
  return JSON.stringify({ ...value, summary, revert: withoutDiff(value.revert) })
}

export async function redactedFilesOf(
  refs: readonly SessionRef[],
  isWithheld: (path: string) => Promise<boolean>,
): Promise<Extract[]> {
  const roots = await rootsOf(refs)
  const answers = new Map<string, boolean>()

  /** Reading a database cannot wait, so a first pass collects the names, and they are asked about afterwards. */
  async function extractAt(path: string, make: (redact: (text: string) => string) => Buffer): Promise<Extract> {
    const names = new Set<string>()
    make((text) => redacted(text, (name) => !names.add(name)))
    for (const name of names.difference(answers)) {
      const byRoot = await Promise.all([...roots].map((root) => isWithheld(resolvePath(root, name))))
      answers.set(name, byRoot.includes(true))
    }
    // A session that is still running can name a file that was not asked about.
    return { path, make: () => make((text) => redacted(text, (name) => answers.get(name) ?? true)) }
  }

  const extracts: Extract[] = []
  for (const [path, sessions] of Map.groupBy(refs, (ref) => ref.path)) {
    if (sessions[0]?.layout !== 'json') {
      const rows = (redact: (text: string) => string): Buffer =>
        readInPlace(path, (tables) => sessionRows(tables, sessions, { message: redact, revert: redactedRevert }))
      extracts.push(await extractAt(path, rows))
      continue
    }
    for (const { path: file } of sessions.flatMap((ref) => recordsOf(ref).files())) {
      const isPart = /[\\/]part[\\/][^\\/]+[\\/][^\\/]+$/.test(file)
      const text = isPart ? '' : toText(readBytes(file))
      if (DIFFS.test(text)) extracts.push(await extractAt(file, (redact) => Buffer.from(redact(text))))
    }
  }
  return extracts
}
