// Blame has no command. This program is one: it opens a history and blames a file at a node.
import { Engine } from '../../src/main/engine/engine.ts'
import { optionsOfThisProcess } from '../../src/main/engine/this-process.ts'
import { blame } from '../../src/main/review/files/blame.ts'

const [store = '', id = '', node = '', path = ''] = process.argv.slice(2)
const engine = new Engine(optionsOfThisProcess(), console.error)
const { revisions, lines } = await blame((await engine.open(id, [store])).files, node, 'after', path)
console.log(JSON.stringify({ edits: revisions.filter(({ authored }) => authored).length, lines: lines.length }))
engine.close()
