/** Saves a large dark and a small light screenshot, and leaves the window small and light. */
export async function capture(w, info, name) {
  for (const [theme, width, height] of [
    ['dark', 1440, 900],
    ['light', 1024, 640],
  ]) {
    await w.theme(theme)
    await w.resize(width, height)
    await w.page.screenshot({ path: info.outputPath(`${name}-${theme}.png`) })
  }
}
