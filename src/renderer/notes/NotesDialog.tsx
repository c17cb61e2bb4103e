import { CONFIRM_KEYS } from '../commands/accelerators.ts'
import { useAction } from '../ui/use-action.ts'
import './notes.css'
import { type ReactNode, useState } from 'react'
import { MAX_LENGTH, type NotesChange } from '../../shared/notes.ts'
import { call } from '../bridge.ts'
import { closeDialog } from '../shell/layout.ts'
import { Button } from '../ui/controls.tsx'
import { Dialog } from '../ui/Dialog.tsx'
import { ErrorNotice } from '../ui/notices.tsx'
import { unlessUnsaved, useReportUnsavedText } from '../ui/unsaved-text.ts'
import { bookmarkAt, type Editing, useNotes } from './store.ts'

const WORDS = {
  name: {
    title: 'Rename',
    label: 'Name',
    hint: 'Only Backtrail shows it. Leave it empty for the agent’s own title.',
  },
  note: { title: 'Note on', label: 'Note', hint: 'Search finds this note, and a bundle includes it.' },
  bookmark: { title: 'Bookmark this step of', label: 'What to remember', hint: 'It may be empty.' },
}

function textOf(editing: Editing): string | undefined {
  const { title, note } = editing.entry
  return editing.field === 'bookmark'
    ? bookmarkAt(editing.entry, editing.node)
    : editing.field === 'name'
      ? title
      : note
}

function changeOf(editing: Editing, text: string | null): NotesChange {
  if (editing.field === 'bookmark') return { bookmark: { node: editing.node, text } }
  const { title, toolTitle = title } = editing.entry
  // A name equal to the tool's own title is not saved, so that the title keeps following the history.
  return editing.field === 'note' ? { note: text ?? '' } : { name: text === toolTitle ? '' : (text ?? '') }
}

export function NotesDialog(): ReactNode {
  const editing = useNotes((notes) => notes.editing as Editing)
  const [text, setText] = useState(textOf(editing) ?? '')
  const { failure, run } = useAction()
  useReportUnsavedText(text !== (textOf(editing) ?? ''))
  const { title, label, hint } = WORDS[editing.field]
  const save = (saved: string | null): Promise<void> =>
    run(() => call('changeNotes', editing.entry.key, changeOf(editing, saved)).then(closeDialog))
  const field = { 'aria-label': label, 'data-focus': true, value: text }
  const footer = (
    <>
      {editing.field !== 'name' && textOf(editing) !== undefined && <Button onClick={() => save(null)}>Remove</Button>}
      <span className="fill" />
      <Button onClick={() => unlessUnsaved(closeDialog)}>Cancel</Button>
      <Button
        className="primary"
        data-tooltip={editing.field === 'note' ? CONFIRM_KEYS : 'Enter'}
        onClick={() => save(text)}
      >
        Save
      </Button>
    </>
  )
  return (
    <Dialog
      title={`${title} “${editing.entry.title}”`}
      footer={footer}
      onClose={closeDialog}
      onConfirm={editing.field === 'note' ? () => save(text) : undefined}
    >
      <ErrorNotice error={failure} />
      <form
        className="stack padded"
        onSubmit={(event) => {
          event.preventDefault()
          void save(text)
        }}
      >
        {editing.field === 'note' ? (
          <textarea {...field} rows={9} onChange={({ target }) => setText(target.value)} />
        ) : (
          <input
            {...field}
            maxLength={editing.field === 'name' ? MAX_LENGTH.name : undefined}
            placeholder={editing.field === 'name' ? (editing.entry.toolTitle ?? editing.entry.title) : label}
            onFocus={({ target }) => target.select()}
            onChange={({ target }) => setText(target.value)}
          />
        )}
        <span className="muted">{hint}</span>
      </form>
    </Dialog>
  )
}
