import type { LucideIcon } from 'lucide-react'
import type { ComponentProps, ReactNode } from 'react'

type IconButtonProps = ComponentProps<'button'> & { icon: LucideIcon; label: string }

export function IconButton({ icon: Icon, label, ...rest }: IconButtonProps): ReactNode {
  return (
    <button type="button" className="icon-button" aria-label={label} data-tooltip={label} {...rest}>
      <Icon />
    </button>
  )
}

export function Button(props: ComponentProps<'button'>): ReactNode {
  return <button type="button" {...props} />
}

interface ChoiceProps<Value> {
  label: string
  value: Value
  options: readonly (readonly [Value, string])[]
  onChange(value: Value): void
}

export function Segmented<Value extends string>({ label, value, options, onChange }: ChoiceProps<Value>): ReactNode {
  return (
    <fieldset className="segmented" aria-label={label}>
      {options.map(([option, text]) => (
        <Button key={option} aria-pressed={option === value} onClick={() => onChange(option)}>
          {text}
        </Button>
      ))}
    </fieldset>
  )
}

export function Select<Value>({ label, value, options, onChange }: ChoiceProps<Value>): ReactNode {
  return (
    <select
      aria-label={label}
      data-tooltip={label}
      value={Math.max(
        0,
        options.findIndex(([option]) => option === value),
      )}
      onChange={({ target }) => onChange(options[target.selectedIndex]?.[0] as Value)}
    >
      {options.map(([option, text], index) => (
        <option key={String(option)} value={index}>
          {text}
        </option>
      ))}
    </select>
  )
}

export function Switch({ label, isOn, onChange }: { label: string; isOn: boolean; onChange(): void }): ReactNode {
  return (
    <label className="switch">
      <input type="checkbox" role="switch" aria-checked={isOn} checked={isOn} onChange={onChange} />
      {label}
    </label>
  )
}
