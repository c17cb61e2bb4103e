import { countProblems } from './count-problems.ts'
import { digestAll } from './digests/digesting.ts'
import { findFindings } from './findings/job.ts'
import { refsOf } from './places.ts'
import { indexSome } from './search/indexing.ts'
import { scanAll } from './search/scan.ts'
import { bytesToKeep } from './space.ts'
import { summarizeAll } from './summaries.ts'

/** The functions that can run on a worker thread. Their arguments and results are plain data. */
export const JOBS = { refsOf, summarizeAll, scanAll, indexSome, digestAll, bytesToKeep, countProblems, findFindings }

export type Jobs = typeof JOBS
