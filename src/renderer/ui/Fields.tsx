import type { ReactNode } from 'react'
import type { Field } from '../../shared/model.ts'
import { keyed } from './keyed.ts'

/** Names and their values, in two columns. */
export function Fields({ fields }: { fields: readonly Field[] }): ReactNode {
  return (
    <dl className="fields">
      {keyed(fields).map(([key, { name, value }]) => (
        <div key={key}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  )
}
