// The yardstick S: opens a history and prints every step, as `show --json` does, but builds no file history.
import { Engine } from '../../src/main/engine/engine.ts'
import { optionsOfThisProcess } from '../../src/main/engine/this-process.ts'

const [store = '', id = '', workerFile = ''] = process.argv.slice(2)
const engine = new Engine({ ...optionsOfThisProcess(), workerFile }, console.error)
const opened = await engine.open(id, [store])
const costs = await engine.costs(opened)
for (const node of opened.tree.nodes)
  console.log(JSON.stringify({ ...node, ...costs?.of(node), ...(await opened.tree.history.body(node.id)) }))
engine.close()
