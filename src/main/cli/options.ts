/** What every command takes. */
export interface CommonOptions {
  in?: string[]
  json?: boolean
}
