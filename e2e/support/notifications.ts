/** Catches the app's notifications. The result lists those shown so far. */
export async function listenForNotifications({ app }) {
  await app.evaluate(({ Notification }) => {
    globalThis.shown = []
    Notification.prototype.show = function () {
      globalThis.shown.push(this)
    }
  })
  return () => app.evaluate(() => globalThis.shown.map(({ title, body }) => `${title} | ${body}`))
}
