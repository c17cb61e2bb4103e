// The yardstick for a launch: Electron with a blank window of Backtrail's size.
const { app, BrowserWindow } = require('electron')

app.whenReady().then(() => new BrowserWindow({ width: 1400, height: 880 }).loadURL('data:text/html,<p>'))
