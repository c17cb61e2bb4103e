// The file events of a successful Edit, MultiEdit, Write or NotebookEdit.

import type { Edit, StatedEdit } from '../../../files/edit.ts'
import type { Change, FileEvent, FullContent } from '../../../files/events.ts'
import { fits, hunksOf } from '../../../files/hunks.ts'
import { statedFragments, statedHunks } from '../../../files/stated.ts'
import { bomOf, type Content, endingsOf, toLf, withoutBom, writtenContent } from '../../../files/text-form.ts'
import { arr, type Json, obj, str } from '../../../storage/shape.ts'
import { type Exchange, isOlder, type Reload } from './exchange.ts'
import { type Replacement, replacing, tabRestorer } from './replacement.ts'

export const EDITING_TOOLS: ReadonlySet<string> = new Set(['Edit', 'MultiEdit', 'Write', 'NotebookEdit'])
/** From this version on, Write leaves the endings of its input, not those of the file. */
const WRITES_OWN_ENDINGS = '2.1'

/** The content for a text that a tool reports with its BOM, but with LF endings whatever the file had. */
function shownContent(text: string | undefined): Content | null {
  if (text === undefined || text.includes('\ufffd')) return null
  const endings = text.includes('\r\n') ? endingsOf(text) : undefined
  return { text: toLf(withoutBom(text)), bom: bomOf(text), endings }
}

function originalIn({ detail }: Exchange): Content | null {
  return shownContent(
    str(detail.originalFile) ?? str(detail.originalFileContents) ?? (str(detail.original_file) || undefined),
  )
}

/**
 * Null where a part is missing or holds a BOM, or where the new text holds a CR, whose handling by the tool is unknown.
 */
function replacementOf({ old_string, new_string, replace_all }: Json): Replacement | null {
  const from = str(old_string)
  const to = str(new_string)
  if (!from || to === undefined || `${from}${to}`.includes('\ufeff') || to.includes('\r')) return null
  return { from: toLf(from), to, everywhere: replace_all === true || replace_all === 'true' }
}

function replacementsIn({ input, detail }: Exchange): Replacement[] | null {
  // The result holds what was really written, which differs when the user amended the edit.
  const single = {
    old_string: detail.userModified === true ? detail.oldString : input.old_string,
    new_string: detail.newString ?? input.new_string,
    replace_all: detail.replaceAll ?? input.replace_all,
  }
  const steps = (input.edits ? arr(detail.edits ?? input.edits).map(obj) : [single]).map(replacementOf)
  return steps.length > 0 && steps.every((step) => step !== null) ? steps : null
}

function editIn(exchange: Exchange): Edit | null {
  const steps = replacementsIn(exchange)
  return steps && replacing(steps, hunksOf(exchange.detail.structuredPatch) ?? [], originalIn(exchange) !== null)
}

function statedIn(exchange: Exchange): StatedEdit | null {
  const steps = replacementsIn(exchange)
  const hunks = hunksOf(exchange.detail.structuredPatch)
  if (hunks?.length) return statedHunks(hunks, tabRestorer(steps ?? []))
  const written = steps ? undefined : writtenIn(exchange)
  return written ? statedFragments([{ from: '', to: written.text }]) : steps && statedFragments(steps)
}

function isCreation({ detail, output }: Exchange): boolean {
  return detail.type === undefined ? output.startsWith('File created successfully') : detail.type === 'create'
}

function writtenIn(exchange: Exchange): Content | null {
  const { input, detail, version } = exchange
  const raw = str(detail.content) ?? str(input.content) ?? str(detail.newString) ?? str(input.new_string)
  if (raw === undefined) return null
  const written = writtenContent(raw)
  if (isCreation(exchange) || input.content === undefined) return written
  // A BOM and its encoding are kept, and only the result's own copy shows that.
  const bom = written.bom === 'utf8' ? 'some' : detail.content === undefined ? undefined : 'none'
  return { text: written.text, bom, endings: isOlder(version, WRITES_OWN_ENDINGS) ? undefined : written.endings }
}

function beforeWrite(path: string, exchange: Exchange, reload: Reload): FileEvent[] {
  if (isCreation(exchange)) return [{ type: 'content', path, content: 'absent' }]
  if (originalIn(exchange)) return [{ type: 'content', path, content: () => originalIn(reload()) }]
  return [
    {
      type: 'partial-read',
      path,
      fits: (text) => fits(text, hunksOf(reload().detail.structuredPatch) ?? [], 'before'),
    },
  ]
}

export function editEvents(tool: string, path: string, exchange: Exchange, reload: Reload): FileEvent[] {
  const change: Change = { type: 'change', path, stated: () => statedIn(reload()) }
  const written = (keeps: FullContent['keeps']): FileEvent => ({
    type: 'content',
    path,
    content: () => writtenIn(reload()),
    keeps,
  })
  // Such an edit makes a file or fills an empty one, and its result does not say which.
  if (tool === 'Edit' && exchange.input.old_string === '') return [change, written(['mode'])]
  if (tool === 'Write') {
    const keepsEndings = isOlder(exchange.version, WRITES_OWN_ENDINGS)
    return [
      ...beforeWrite(path, exchange, reload),
      change,
      written(keepsEndings ? ['bom', 'mode', 'endings'] : ['bom', 'mode']),
    ]
  }

  const before: FileEvent[] = exchange.detail.staleRecovered === true ? [{ type: 'modified-externally', path }] : []
  if (originalIn(exchange)) before.push({ type: 'content', path, content: () => originalIn(reload()) })
  if (tool !== 'NotebookEdit') return [...before, { ...change, edit: () => editIn(reload()) }]
  const content = (): Content | null => shownContent(str(reload().detail.updated_file) || undefined)
  return [
    ...before,
    { type: 'change', path, edit: () => null },
    { type: 'content', path, content, keeps: ['bom', 'mode', 'endings'] },
  ]
}
