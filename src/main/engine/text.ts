// The functions that turn results into text, for the commands. They read nothing from a store.
export {
  DOTS,
  describeMasking,
  describeProblem,
  quoted,
  timesOf,
  titleAfter,
  whyNoDiff,
} from '../history/wording.ts'
export { escapeControls, printable, toJson } from '../io/printable.ts'
export { SOURCES, sourceName } from '../library/sources.ts'
