// pi forks from a copy of a session that ends where the conversation is cut.
import { str } from '../../storage/shape.ts'
import { type Forker, keptRecords, type LinkOf } from '../forking.ts'
import type { FileRef } from '../history-files.ts'
import { idOf } from './entries.ts'
import { headerOf, isHeader } from './stores.ts'

const linkOf: LinkOf = (entry) => (isHeader(entry) ? null : { id: idOf(entry), parent: str(entry.parentId) })

export const forker: Forker<FileRef> = {
  program: 'pi',
  whyNot: ({ path }) => (headerOf(path).id === undefined ? 'The session has no header, so pi refuses it.' : null),
  async fork({ path }, point, { save }) {
    return { argv: ['pi', '--fork', save('conversation.jsonl', [headerOf(path), ...keptRecords(path, point, linkOf)])] }
  },
}
