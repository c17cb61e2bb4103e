// Shows an agent's todo list, and its questions to the user.
import { Circle, CircleCheck, CircleDot, CircleSlash, type LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Question, Todo } from '../../shared/model.ts'
import { keyed } from '../ui/keyed.ts'
import { LabelledIcon } from '../ui/LabelledIcon.tsx'

const STATES: Record<Todo['status'], [LucideIcon, string]> = {
  pending: [Circle, 'To do'],
  active: [CircleDot, 'In progress'],
  done: [CircleCheck, 'Done'],
  dropped: [CircleSlash, 'Dropped'],
}

export function Checklist({ todos }: { todos: readonly Todo[] }): ReactNode {
  return (
    <ul className="call-part checklist" aria-label="Todos">
      {keyed(todos).map(([key, { text, status }]) => (
        <li key={key} className={`is-${status}`}>
          <LabelledIcon icon={STATES[status][0]} label={STATES[status][1]} />
          <span>{text}</span>
        </li>
      ))}
    </ul>
  )
}

export function Questions({ questions }: { questions: readonly Question[] }): ReactNode {
  return keyed(questions).map(([key, { text, options, answer }]) => (
    <div key={key} className="call-part question">
      <strong>{text}</strong>
      <ul className="checklist" aria-label="Options">
        {keyed(options).map(([place, { label, description, isChosen }]) => (
          <li key={place} className={isChosen ? 'is-chosen' : undefined}>
            <LabelledIcon icon={isChosen ? CircleCheck : Circle} label={isChosen ? 'Chosen' : 'Not chosen'} />
            <span>
              {label} <span className="muted">{description}</span>
            </span>
          </li>
        ))}
      </ul>
      {answer !== null && (
        <div>
          <span className="muted">Answer:</span> {answer}
        </div>
      )}
    </div>
  ))
}
