import { contextBridge, ipcRenderer, webUtils } from 'electron'
import { type Bridge, CHANNELS } from '../shared/ipc.ts'

const bridge: Bridge<File> = {
  call: (name, ...args) => ipcRenderer.invoke(CHANNELS.call, name, args),
  // Only a file that was really dropped has a path, so the page cannot make one up.
  openDropped: (files) =>
    ipcRenderer.invoke(CHANNELS.drop, files.map((file) => webUtils.getPathForFile(file)).filter(Boolean)),
  on(name, listener) {
    ipcRenderer.on(`${CHANNELS.event}:${name}`, (_event, payload) => listener(payload))
  },
}

contextBridge.exposeInMainWorld('backtrail', bridge)
