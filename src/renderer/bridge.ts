// The only module that touches the bridge to the main process.
import { type Bridge, type Calls, SENT_AS_TEXT } from '../shared/ipc.ts'

export type Result<Name extends keyof Calls> = Awaited<ReturnType<Calls[Name]>>

const bridge = (window as unknown as { backtrail: Bridge<File> }).backtrail

export const { on, openDropped } = bridge

export async function call<Name extends keyof Calls>(
  name: Name,
  ...args: Parameters<Calls[Name]>
): Promise<Result<Name>> {
  const answer = await bridge.call(name, ...args)
  if (answer.error !== undefined) throw new Error(answer.error)
  return SENT_AS_TEXT.some((each) => each === name)
    ? JSON.parse(answer.value as string)
    : (answer.value as Result<Name>)
}
