// What every start of Backtrail does for the recorder. Where the recorder was never on, no more of its code is loaded.
import { lstatOf } from '../../io/files.ts'
import type { Host } from '../../io/host.ts'
import { launcherPath } from '../../recorder/launcher.ts'
import { stateFile } from '../../recorder/state.ts'

/** Unless this is true, the agents' settings are not opened. */
export const wasRecorderEverOn = (home: string): boolean =>
  lstatOf(stateFile(home)) !== null || lstatOf(launcherPath(home)) !== null

/** Never fails, since Backtrail must still open histories. `list`, Home and `record status` report what is left broken. */
export async function repairRecorderAtStart({ host, home }: { host: Host; home: string }): Promise<void> {
  try {
    if (wasRecorderEverOn(home)) await (await import('./repair.ts')).repairRecorder(host, home)
  } catch {
    // Backtrail's own folder may be read-only, or its disk full.
  }
}
