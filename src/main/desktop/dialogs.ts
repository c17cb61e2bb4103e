// The system's own dialogs. The page shows untrusted text, so consent and paths come from these and never from it.
import { type BrowserWindow, dialog } from 'electron'

/** Whether the user chose `action` rather than Cancel, which is the default. */
export async function confirm(
  window: BrowserWindow,
  message: string,
  detail: string,
  action: string,
): Promise<boolean> {
  const { response } = await dialog.showMessageBox(window, {
    message,
    detail,
    buttons: ['Cancel', action],
    cancelId: 0,
  })
  return response === 1
}

/** Null if the user cancels. */
export async function pickFolder(window: BrowserWindow, defaultPath: string): Promise<string | null> {
  const { filePaths } = await dialog.showOpenDialog(window, {
    defaultPath,
    properties: ['openDirectory', 'createDirectory'],
  })
  return filePaths[0] ?? null
}
