// Projects with a snapshot to restore over them, shared by the tests and their child processes.
import fs from 'node:fs'
import { absent, file, link } from './world.ts'

/** One of each kind of change. */
export const mixed = {
  setUp(w) {
    w.put('edited.txt', 'mine\r\n', 0o600)
    w.put('doomed.sh', '#!/bin/sh\n', 0o755)
    w.put('bystander', 'keep')
    fs.symlinkSync('bystander', w.at('link'))
  },
  files: [
    file('edited.txt', 'theirs\r\n', 0o644),
    absent('doomed.sh'),
    file('new/deep/run', Buffer.from([0, 255, 10]), 0o755),
    link('link', 'edited.txt'),
  ],
}

const numbers = Array.from({ length: 500 }, (_, n) => n)
const pathOf = (n) => (n % 5 === 0 ? `new${n % 4}/sub${n % 3}/f${n}` : `old${n % 7}/f${n}`)
const contentOf = (side, n) => `${side} ${n}\r\n\0`.repeat(n % 100 === 1 ? 120_000 : 1 + (n % 40))

/** 500 changes, a few of them longer than one write. */
export const large = {
  setUp(w) {
    w.put('bystander', 'keep')
    for (const n of numbers) if (n % 5 !== 0) w.put(pathOf(n), contentOf('old', n), [0o644, 0o755, 0o600][n % 3])
  },
  files: numbers.map((n) => {
    if (n % 10 === 3) return absent(pathOf(n))
    return n % 25 === 4 ? link(pathOf(n), `f${n + 1}`) : file(pathOf(n), contentOf('new', n), n % 2 ? 0o755 : 0o644)
  }),
}
