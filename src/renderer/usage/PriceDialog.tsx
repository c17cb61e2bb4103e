import { type ReactNode, type SubmitEvent, useState } from 'react'
import type { CustomPrice } from '../../shared/usage.ts'
import { call } from '../bridge.ts'
import { shortPath } from '../shell/preferences.ts'
import { Button, Select } from '../ui/controls.tsx'
import { Dialog } from '../ui/Dialog.tsx'
import { ErrorNotice } from '../ui/notices.tsx'
import { unlessUnsaved, useReportUnsavedText } from '../ui/unsaved-text.ts'
import { useAction } from '../ui/use-action.ts'
import { useUsage } from './store.ts'

/** `otherwise` is the placeholder, which says what an empty field means. */
const FIELDS: [name: keyof CustomPrice, label: string, otherwise?: string][] = [
  ['input', 'Input'],
  ['output', 'Output'],
  ['cacheRead', 'Cache read', 'as input'],
  ['cacheWrite', 'Cache write', 'as input'],
  ['fast', 'Multiplier for fast mode', 'unpriced'],
]

const close = (): void => useUsage.setState({ pricing: null })

export function PriceDialog({ model, models, file }: { model: string; models: string[]; file: string }): ReactNode {
  const { failure, run } = useAction()
  const [hasText, setHasText] = useState(false)
  useReportUnsavedText(hasText)
  function save(event: SubmitEvent<HTMLFormElement>): void {
    event.preventDefault()
    const typed = [...new FormData(event.currentTarget)].filter(([, text]) => text !== '')
    const price = Object.fromEntries(typed.map(([name, text]) => [name, Number(text)])) as unknown as CustomPrice
    void run(async () => {
      await call('setPrice', model, price)
      useUsage.setState(({ pricesVersion }) => ({ pricing: null, pricesVersion: pricesVersion + 1 }))
    })
  }
  const footer = (
    <>
      <span className="fill" />
      <Button onClick={() => unlessUnsaved(close)}>Cancel</Button>
      <Button type="submit" form="price" className="primary">
        Save
      </Button>
    </>
  )
  return (
    <Dialog title="Set a price" onClose={close} footer={footer}>
      <form
        id="price"
        className="stack padded"
        onSubmit={save}
        onChange={({ currentTarget }) => setHasText([...new FormData(currentTarget).values()].some(Boolean))}
      >
        <Select
          label="Model"
          value={model}
          options={models.map((name) => [name, name] as const)}
          onChange={(pricing) => useUsage.setState({ pricing })}
        />
        <span className="muted">Prices are in dollars per million tokens. Your price replaces the built-in one.</span>
        {FIELDS.map(([name, label, otherwise], at) => (
          <label key={name} className="price-field">
            {label}
            <input
              data-focus={at === 0 || undefined}
              name={name}
              type="number"
              min={0}
              step="any"
              required={!otherwise}
              placeholder={otherwise}
            />
          </label>
        ))}
        <span className="muted price-file">
          It is saved in <code>{shortPath(file)}</code>, where it can be edited or removed.
        </span>
        <ErrorNotice error={failure} />
      </form>
    </Dialog>
  )
}
