// What Electron's main process needs of the engine's code. Nothing here may load the codecs, which would delay the window.
export { escapeControls } from '../io/printable.ts'
export { readLastListed } from '../library/last-listed.ts'
