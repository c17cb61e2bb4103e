import { Component, type ReactNode } from 'react'
import { messageOf } from '../../shared/errors.ts'

interface Props {
  fallback(message: string): ReactNode
  children: ReactNode
}

/** A React error boundary, so that one component that fails to render does not blank the whole window. */
export class ErrorBoundary extends Component<Props, { message?: string }> {
  override state: { message?: string } = {}

  static getDerivedStateFromError(error: unknown): { message: string } {
    return { message: messageOf(error) }
  }

  override render(): ReactNode {
    return this.state.message === undefined ? this.props.children : this.props.fallback(this.state.message)
  }
}
