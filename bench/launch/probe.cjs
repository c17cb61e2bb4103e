// Loaded into an app's main process: prints when its page has painted $BENCH_SELECTOR, and quits
// $BENCH_STAY_MS later.
// A debugger, as Playwright attaches one, would add the same second to both launches and flatter their ratio.
const { app } = require('electron')

// The app would take `-r` and this file for its own arguments.
process.argv.splice(process.argv.indexOf('-r'), 2)

const PAINTED = `new Promise((resolve) => {
  const look = () => document.querySelector(${JSON.stringify(process.env.BENCH_SELECTOR)})
    ? setTimeout(() => resolve(Date.now()))
    : requestAnimationFrame(look)
  requestAnimationFrame(look)
})`

app.on('web-contents-created', (_event, contents) => {
  contents.once('dom-ready', async () => {
    console.log(`painted at ${await contents.mainFrame.executeJavaScript(PAINTED)}`)
    setTimeout(() => app.quit(), Number(process.env.BENCH_STAY_MS))
  })
})
