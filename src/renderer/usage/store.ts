// The state of the usage page. It is kept while a history is open, so that the page is unchanged when the user returns.
import { create } from 'zustand'
import type { Measure, Split } from './series.ts'

interface UsageView {
  /** A value of `periodsOf`. Null until the user picks one. */
  period: string | null
  split: Split
  measure: Measure
  /** The bar that is picked, by its day or month. */
  bar: string | null
  /** The series that is picked, by its id. */
  series: string | null
  /** The model whose price is being typed. */
  pricing: string | null
  /** Increases with each saved price, so that usage is fetched again. */
  pricesVersion: number
}

export const useUsage = create<UsageView>(() => ({
  period: null,
  split: 'model',
  measure: 'cost',
  bar: null,
  series: null,
  pricing: null,
  pricesVersion: 0,
}))
