import type { Side } from '../../shared/views.ts'

/** The options that every command accepts. */
export interface CommonOptions {
  in?: string[]
  json?: boolean
}

export interface ApplyOptions extends CommonOptions {
  dryRun?: boolean
  yes?: boolean
}

export interface SideOptions {
  before?: boolean
  after?: boolean
}

export function sideIn({ before, after }: SideOptions): Side | undefined {
  return before ? 'before' : after ? 'after' : undefined
}
