import { parse } from 'jsonc-parser'
import { readBytes, statOf, toText } from '../io/files.ts'
import { type Json, obj } from './shape.ts'

/** A tool's settings, which may have comments. Empty where there are none. */
export function readToolSettings(path: string): Json {
  return statOf(path)?.isFile() ? obj(parse(toText(readBytes(path)))) : {}
}
