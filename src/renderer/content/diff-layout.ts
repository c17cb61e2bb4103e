import { create } from 'zustand'

export type DiffLayout = 'unified' | 'split'

/** The layout that the user chose for diffs. */
export const useDiffLayout = create<DiffLayout>(() => 'unified')
