import './fork.css'
import type { ReactNode } from 'react'
import { CompareAttempts } from './CompareAttempts.tsx'
import { ContinueFork } from './ContinueFork.tsx'
import { MakeFork } from './MakeFork.tsx'
import { RemoveFork } from './RemoveFork.tsx'
import { useForks } from './store.ts'

export function ForkDialog(): ReactNode {
  const request = useForks((forks) => forks.request)
  switch (request?.action) {
    case 'make':
      return <MakeFork key={`${request.key} ${request.node}`} historyKey={request.key} node={request.node} />
    case 'continue':
      return <ContinueFork fork={request.fork} />
    case 'remove':
      return <RemoveFork id={request.id} />
    case 'compare':
      return <CompareAttempts historyKey={request.key} />
    default:
      return null
  }
}
