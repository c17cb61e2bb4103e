// A process that changes a project and records it, and collects now and then, until it is killed or has had its turns.
import fs from 'node:fs'
import { join } from 'node:path'
import { collectGarbage } from '../../engine/recording/background-jobs.ts'
import { Recorder } from '../../recorder/recorder.ts'

const [home, root, turns] = process.argv.slice(2)
const recorder = new Recorder({ home: join(home, 'user'), env: {}, platform: process.platform }, home)
process.stdout.write('ready')
for (let turn = 0; turn < Number(turns); turn++) {
  // Now few enough for loose objects, now enough for a pack.
  for (let file = 0; file < (turn % 2 ? 40 : 2); file++) fs.writeFileSync(join(root, `f${file}`), `${Math.random()}`)
  await recorder.record({ event: 'prompt', source: 'test', session: 'one', root }, Infinity)
  if (turn % 3 === 2) await collectGarbage(recorder.vault)
}
