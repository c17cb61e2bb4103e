// The only module that receives IPC messages from the window.
import { type BrowserWindow, type IpcMainInvokeEvent, ipcMain } from 'electron'
import type { ZodMiniType } from 'zod/mini'
import { messageOf } from '../../shared/errors.ts'
import { type CallResponse, CHANNELS, type DesktopCalls } from '../../shared/ipc.ts'
import { DESKTOP_ARGUMENTS, DROPPED_PATHS, ENGINE_ARGUMENTS } from './arguments.ts'
import type { EngineProcess } from './engine-process.ts'
import { ORIGIN } from './security.ts'

function dispatch(api: object, schemas: Record<string, ZodMiniType<unknown[]>>, name: string, args: unknown): unknown {
  const parsed = Object.hasOwn(schemas, name) ? schemas[name]?.safeParse(args) : undefined
  if (!parsed) throw new Error(`There is no call named ${name}.`)
  if (!parsed.success) throw new Error(`The arguments of ${name} are not valid.`)
  return Reflect.get(api, name)(...parsed.data)
}

export function serveIpc(
  window: BrowserWindow,
  engine: EngineProcess,
  desktop: DesktopCalls,
  openPaths: (paths: string[]) => Promise<void>,
): void {
  function handle(channel: string, respond: (...args: unknown[]) => unknown): void {
    ipcMain.handle(
      channel,
      async ({ senderFrame }: IpcMainInvokeEvent, ...args: unknown[]): Promise<CallResponse<unknown>> => {
        try {
          if (senderFrame !== window.webContents.mainFrame || senderFrame.origin !== ORIGIN)
            throw new Error('The sender is not the window.')
          return { value: await respond(...args) }
        } catch (error) {
          return { error: messageOf(error) }
        }
      },
    )
  }

  handle(CHANNELS.call, (name, args) =>
    Object.hasOwn(DESKTOP_ARGUMENTS, String(name))
      ? dispatch(desktop, DESKTOP_ARGUMENTS, String(name), args)
      : dispatch(engine.calls, ENGINE_ARGUMENTS, String(name), args),
  )
  handle(CHANNELS.drop, (paths) => openPaths(DROPPED_PATHS.parse(paths)))
}
