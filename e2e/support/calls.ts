import { CHANNELS } from '../../src/shared/ipc.ts'

/** Lets a test delay the answers to the window's calls, or replace them, by the call's name. */
export async function interceptCalls({ app }) {
  await app.evaluate(({ ipcMain }, channel) => {
    // Electron has no public way to get the handler of a channel.
    const answer = ipcMain._invokeHandlers.get(channel)
    globalThis.intercepted = new Map()
    ipcMain.removeHandler(channel)
    ipcMain.handle(
      channel,
      async (event, name, args) => (await globalThis.intercepted.get(name)?.promise) ?? answer(event, name, args),
    )
  }, CHANNELS.call)
  const hold = (name) => app.evaluate((_, held) => void globalThis.intercepted.set(held, Promise.withResolvers()), name)
  const release = (name, response) =>
    app.evaluate((_, [held, given]) => globalThis.intercepted.get(held).resolve(given), [name, response])
  return { hold, release, answer: (name, response) => hold(name).then(() => release(name, response)) }
}
