// Chooses the editor that files are opened in. The Settings page and the dialog of a failed opening both show it.
import { useAction } from '../ui/use-action.ts'
import './paths.css'
import { type ReactNode, useState } from 'react'
import { create } from 'zustand'
import { type EditorChoice as Choice, CUSTOM_EDITOR } from '../../shared/opening-files.ts'
import { call } from '../bridge.ts'
import { Button, Select } from '../ui/controls.tsx'
import { ErrorNotice, Pending } from '../ui/notices.tsx'
import { useCall } from '../ui/use-call.ts'

/** The command that is typed but not saved. It is still there when the user comes back. */
const useTypedCommand = create<string | null>(() => null)

export function EditorChoice({ onChosen }: { onChosen?(): void }): ReactNode {
  const [saves, setSaves] = useState(0)
  const { value: editors, error } = useCall('editors', [], saves)
  const typed = useTypedCommand()
  const [picked, setPicked] = useState(typed === null ? undefined : CUSTOM_EDITOR)
  const { failure, run } = useAction()
  if (!editors) return <Pending error={error} />

  const { installed, chosen } = editors
  const options = [...installed.map(({ id, name }) => [id, name] as const), [CUSTOM_EDITOR, 'Custom command'] as const]
  const isUsable = options.some(([id]) => id === chosen.id)
  const byDefault = installed.length === 0 || (installed.length === 1 && !chosen.id) ? options[0]?.[0] : undefined
  const id = picked ?? (isUsable ? chosen.id : byDefault)
  const command = typed ?? chosen.command ?? ''
  const isSaved = chosen.id === CUSTOM_EDITOR && command === chosen.command

  const save = (choice: Choice): Promise<void> =>
    run(async () => {
      if (!(await call('chooseEditor', choice))) return
      useTypedCommand.setState(null, true)
      setSaves(saves + 1)
      onChosen?.()
    })

  function pick(next: string | undefined): void {
    setPicked(next)
    if (next !== CUSTOM_EDITOR) void save({ id: next })
  }
  return (
    <div className="stack editor-choice">
      <Select<string | undefined>
        label="Editor"
        value={id}
        options={id === undefined ? [[undefined, 'Choose…'], ...options] : options}
        onChange={pick}
      />
      {id === CUSTOM_EDITOR && (
        <>
          <form
            onSubmit={(event) => {
              event.preventDefault()
              void save({ id, command })
            }}
          >
            <input
              className="fill mono"
              aria-label="Editor command"
              placeholder="emacsclient -n +{line} {file}"
              value={command}
              onChange={({ target }) => useTypedCommand.setState(target.value, true)}
            />
            <Button type="submit" disabled={isSaved || command.trim() === ''}>
              {isSaved ? 'Saved' : 'Save'}
            </Button>
          </form>
          <span className="muted">
            {'{file}'} is the file’s full path, and {'{line}'} the line. The command runs without a shell.
          </span>
        </>
      )}
      <ErrorNotice error={failure} />
    </div>
  )
}
