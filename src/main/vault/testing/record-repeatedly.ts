// A test process that repeatedly changes a project, records it and sometimes collects garbage, until it is killed or
// has done the given number of turns.
import fs from 'node:fs'
import { join } from 'node:path'
import { collectGarbage } from '../../keep/garbage-collection.ts'
import { Recorder } from '../../recorder/recorder.ts'

const [home, root, turns] = process.argv.slice(2)
const recorder = new Recorder({ home: join(home, 'user'), env: {}, platform: process.platform }, home)
process.stdout.write('ready')
for (let turn = 0; turn < Number(turns); turn++) {
  // Alternates between few files, which are stored as loose objects, and enough files for a pack.
  for (let file = 0; file < (turn % 2 ? 40 : 2); file++) fs.writeFileSync(join(root, `f${file}`), `${Math.random()}`)
  await recorder.record({ event: 'prompt', source: 'test', session: 'one', root }, Infinity)
  if (turn % 3 === 2) await collectGarbage(recorder.vault)
}
