import type { Side } from '../../shared/views.ts'

/** One side of a node (by its id or an alias), or one end of all the work, that of subagents included. */
export type Point = readonly [node: string, side: Side] | 'start' | 'end'
