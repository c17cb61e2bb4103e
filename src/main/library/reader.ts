/** Set by the build, from scripts/reading-hash.js. Undefined where the sources run as they are, as in unit tests. */
declare const READING_HASH: string | undefined

/** Identifies the code that reads stores. A cache is valid only for the code that wrote it. */
export const READER: string = typeof READING_HASH === 'string' ? READING_HASH : 'sources'
