// The sentence that says why a history stopped.
import type { Ending } from './facts.ts'
import { sentence } from './sentence.ts'

/** What was going on. `call` is a command or a call's label. */
export type Moment =
  | { at: 'prompt' | 'message' | 'waiting' | 'replying' }
  | { at: 'retrying'; error: string }
  | { at: 'before' | 'during' | 'returned' | 'failed'; call: string; orLater?: boolean }

export function momentText(moment: Moment): string {
  switch (moment.at) {
    case 'prompt':
    case 'message':
      return `before the model replied to the last ${moment.at}`
    case 'waiting':
      return 'while waiting for the model'
    case 'replying':
      return 'while the model was replying'
    case 'retrying':
      return `while retrying after ${moment.error}`
    case 'before':
      return `before running \`${moment.call}\``
    case 'during':
      return `during \`${moment.call}\`${moment.orLater ? ' or a later call of the same step' : ''}`
    default:
      return `after \`${moment.call}\` ${moment.at}, before the model replied`
  }
}

function clauseOf({ cause }: Ending, moment: Moment, attempts: number): string {
  const when = momentText(moment)
  switch (cause) {
    case 'silence':
      return moment.at === 'during' ? `It stopped ${when}, which has no result` : `It stopped ${when}`
    case 'unexplained': {
      const causes = 'call' in moment ? 'a cancel, a model error or a turn limit' : 'a cancel or a model error'
      return `The run ended without an answer; it is not recorded whether it was ${causes}`
    }
    case 'user':
      return moment.at === 'during' ? `The user interrupted it ${when}` : 'The user interrupted it'
    case 'declined':
      return `The user declined ${'call' in moment ? `\`${moment.call}\`` : 'a call'}`
    case 'cancel':
      return 'The run was cancelled'
    case 'stopped':
      return `The agent was stopped ${when}`
    case 'cut-off':
      return `The agent was cut off ${when}`
    case 'turn-limit':
      return 'It reached its turn limit'
    case 'budget':
      return `The agent ran out of budget ${when}`
    case 'hook':
      return 'A hook stopped it'
    case 'output-limit':
      return 'The reply was cut at the output limit'
    case 'refusal':
      return 'The model refused to go on'
    case 'approval':
      return `A call to ${'call' in moment ? moment.call : 'a tool'} is awaiting approval`
    case 'failure':
      return attempts > 1
        ? `The run failed after ${attempts - 1} ${attempts > 2 ? 'retries' : 'retry'}`
        : 'The run failed'
    case 'error':
      return attempts > 1 ? `Retries ran out after ${attempts} attempts` : 'The model call failed'
  }
}

/** `attempts` is how often the last model call was tried. `remark` is an extra clause to append. */
export function stopSentence(ending: Ending, moment: Moment, attempts = 1, remark?: string): string {
  const clause = clauseOf(ending, moment, attempts) + (ending.code ? ` (${ending.code})` : '')
  const withMessage = ending.message ? `${clause}: ${ending.message}` : clause
  return sentence(remark ? `${withMessage.replace(/\.$/, '')}; ${remark}` : withMessage)
}
