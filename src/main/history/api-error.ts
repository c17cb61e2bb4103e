// Parses a model API's error as agents store it: a status or a few words, then the response's JSON.
import { parseJson } from '../storage/json.ts'
import { num, obj, str } from '../storage/shape.ts'
import type { Ending } from './facts.ts'

export function apiError(text: string): Ending {
  const body = obj(parseJson(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1)).value)
  const { code, message = body.message } = obj(body.error)
  const status = /^\d{3}\b/.exec(text)?.[0] ?? num(code)
  const ending: Ending = { cause: 'error', message: str(message) ?? text.replace(/^\d{3}\b:? */, '') }
  return status === undefined ? ending : { ...ending, code: `HTTP ${status}` }
}
