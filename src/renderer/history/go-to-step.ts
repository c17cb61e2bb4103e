import { showStep } from '../shell/layout.ts'
import { moveTo } from './store.ts'

/** Moves the cursor to a step, and makes that step's content visible. */
export function goToStep(node: string): Promise<void> {
  showStep()
  return moveTo({ moment: node })
}
