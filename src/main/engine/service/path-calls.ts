import type { BisectRange, BisectResult } from '../../../shared/bisecting.ts'
import type { Scope } from '../../../shared/changes.ts'
import type { OpenedPlace } from '../../../shared/library.ts'
import type { FileTarget, Obstacle } from '../../../shared/opening-files.ts'
import type { ExportChoice, Exported } from '../../../shared/preferences.ts'
import type { LocatedFile } from '../../review/files/locating.ts'

/** The calls that take or give paths, which only Electron's main process may make. */
export interface PathCalls {
  openPlace(path: string): Promise<OpenedPlace>
  forgetPlace(place: string): Promise<void>
  setChosenFolder(key: string, path: string): Promise<void>
  locateFile(target: FileTarget): Promise<LocatedFile | Obstacle>
  setForkFolder(key: string, path: string): Promise<void>
  runBisect(key: string, range: BisectRange, command: string): Promise<BisectResult>
  describe(key: string): Promise<{ path: string; source: string; id: string }>
  exportTo(key: string, choice: ExportChoice, path: string): Promise<Exported>
  savePatchTo(key: string, scope: Scope, path: string): Promise<void>
  saveBundleTo(key: string, path: string): Promise<void>
  /** Returns the path at which that kept copy can be opened. */
  otherCopy(key: string, time: number): Promise<string>
}
