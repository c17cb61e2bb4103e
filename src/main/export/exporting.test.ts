import fs from 'node:fs'
import { join } from 'node:path'
import { afterEach, describe, expect, test } from 'vitest'
import { EXPORT_FORMATS } from '../../shared/preferences.ts'
import { Library } from '../library/library.ts'
import { openWithFiles } from '../library/opening.ts'
import { recordedSession } from '../recorder/testing/sessions.ts'
import { scratchFolder } from '../testing/environment.ts'
import { factsOf, fingerprint, fixtureNames, unpack } from '../testing/fixtures.ts'
import { needs } from '../testing/system.ts'
import { exportToFile, exportToWriter } from './exporting.ts'

const EXAMPLE = join(import.meta.dirname, '../../../resources/example')
const libraries = []
afterEach(() => {
  for (const library of libraries.splice(0)) library.close()
})

async function historiesIn(path, home = scratchFolder()) {
  const host = { env: {}, home: scratchFolder(), platform: process.platform }
  const library = new Library({ host, home, workerFile: '' })
  libraries.push(library)
  await library.add(path)
  const open = async (listed) => {
    const { tree, files } = await openWithFiles(library, listed)
    const request = (format, options) => ({ format, branch: null, maskSecrets: true, ...options })
    return {
      id: listed.ref.id,
      tree,
      files,
      save: (file, options) => exportToFile(library, listed, files, request('json', options), file),
      async as(format, options) {
        const parts = []
        const { masked } = await exportToWriter(
          library,
          listed,
          files,
          request(format, options),
          (part) => void parts.push(part),
        )
        return { text: parts.join(''), masked, parts }
      },
    }
  }
  return Promise.all(library.all().map(open))
}

const example = async (prefix) => (await historiesIn(EXAMPLE)).find(({ id }) => id.startsWith(prefix))

/** A Claude Code session with `text` in every place that a store can put it. */
async function sessionOf(text, { repeats = 1, more = [] } = {}) {
  const store = scratchFolder()
  const folder = join(store, 'projects/-home-dev-shop')
  const use = (id, name, input) => ({ type: 'tool_use', id, name, input })
  const turn = (n) => [
    ['user', [{ type: 'text', text }, ...more]],
    [
      'assistant',
      [
        { type: 'thinking', thinking: text },
        { type: 'text', text },
        use(`a${n}`, 'Bash', { command: text }),
        use(`b${n}`, text, { [text]: text }),
        use(`c${n}`, 'Write', { file_path: `/${text}`, content: text }),
      ],
    ],
    [
      'user',
      ['a', 'b', 'c'].map((id) => ({ type: 'tool_result', tool_use_id: id + n, content: text, is_error: id !== 'c' })),
    ],
  ]
  const messages = [
    ...Array.from({ length: repeats }, (_, n) => turn(n)).flat(),
    ['assistant', [{ type: 'text', text }], true],
  ]
  const records = messages.map(([type, content, isApiErrorMessage], index) => ({
    type,
    uuid: `u${index}`,
    parentUuid: index === 0 ? null : `u${index - 1}`,
    sessionId: 's',
    cwd: `/home/dev/${text}`,
    gitBranch: text,
    timestamp: '2026-03-01T09:00:00Z',
    isApiErrorMessage,
    message: { id: `m${index}`, role: type, model: isApiErrorMessage ? '<synthetic>' : text, content },
  }))
  fs.mkdirSync(folder, { recursive: true })
  fs.writeFileSync(
    join(folder, '11111111-2222-4333-8444-555555555555.jsonl'),
    records.map((record) => `${JSON.stringify(record)}\n`).join(''),
  )
  return { ...(await historiesIn(store))[0], store, folder }
}

test.each(fixtureNames())('%s exports every node in every format, and stays as it was', async (name) => {
  const folder = unpack(name)
  const before = fingerprint(folder)
  const histories = await historiesIn(join(folder, factsOf(name).open ?? '.'))
  expect(histories).not.toEqual([])
  for (const { tree, as } of histories) {
    const { nodes } = JSON.parse((await as('json', { maskSecrets: false })).text)
    const whole = await Promise.all(
      tree.nodes.map(async (node) => ({ ...node, ...(await tree.history.body(node.id)) })),
    )
    expect(nodes).toMatchObject(JSON.parse(JSON.stringify(whole)))
    expect((await as('html')).text.match(/<article id="n/g) ?? []).toHaveLength(whole.length)
    const conversation = (await as('md')).text.split(/\n## (Stderr and failures\n|Child history: )/)[0]
    expect(conversation.match(/^### \d+\. /gm) ?? []).toHaveLength(whole.length)
  }
  expect(fingerprint(folder)).toEqual(before)
})

test.each(EXPORT_FORMATS)('%s lists other authors’ files apart, and names blind spots masked', async (format) => {
  const token = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`
  const session = recordedSession({ deploy: '', 'a.md': 'old\n', 'z.md': 'old\n' })
  await session.prompt('ask')
  await session.bash('write', 'echo new > z.md')
  session.byHand('echo mine > a.md')
  await session.bash('look', 'true')
  await session.bash('unseen', `sh deploy ${token}`, { hooks: [] })
  await session.bash('cut', `sh deploy --with-a-long-flag ${token} ${token}`, { hooks: [] })
  const [history] = await historiesIn(session.finish(), session.state)
  const { text } = await history.as(format)
  expect(text).not.toContain(token.slice(0, 12))
  if (format === 'json') {
    const { changes, blindSpots } = JSON.parse(text)
    expect(changes.map(({ path, doer }) => [path, doer])).toEqual([
      ['z.md', undefined],
      ['a.md', 'outside'],
    ])
    expect(blindSpots).toMatchObject([{ label: expect.stringContaining('masked secret 1') }, { node: 'cut' }])
  } else expect(text).toMatch(/1 file, .*masked secret 1.*may have changed.*z\.md.*Changed by others.*a\.md/s)
})

describe('the example', () => {
  test.each(['html', 'md'])('as %s has the stop, the graph, diffs and stderr', async (format) => {
    const { text, masked } = await (await example('5e1f')).as(format)
    for (const part of [
      'Why it stopped',
      'Retries ran out',
      'claude --resume 5e1f',
      'rewound',
      '+    sum += item.price * item.qty',
      'Masked 0 secrets.',
    ])
      expect(text).toContain(part)
    expect(text.split('Stderr and failures')[1]).toContain('subtotal is not defined')
    expect(text).not.toContain('\x1b')
    expect(masked).toBe(0)
  })

  test('as HTML keeps its image and its colours', async () => {
    const { text } = await (await example('5e1f')).as('html')
    expect(text).toContain('src="data:image/png;base64,iVBOR')
    expect(text).toContain('<span class="red">✖ the total counts every unit')
  })

  test('a branch holds only its own nodes, and not the stop of another', async () => {
    const { tree, as } = await example('5e1f')
    const rewound = tree.nodes.filter(({ abandoned }) => abandoned)
    const { nodes, branch, stop, resume } = JSON.parse((await as('json', { branch: rewound[0].id.slice(0, 8) })).text)
    expect(nodes.map(({ parent }) => parent)).toEqual([null, ...nodes.slice(0, -1).map(({ id }) => id)])
    expect([branch, nodes.at(-1).id, stop, resume]).toEqual([rewound.at(-1).id, rewound.at(-1).id, null, null])
    const { text } = await as('md', { branch: tree.history.graph.head })
    expect(text).toContain('Why it stopped')
    expect(text).not.toContain('Try rounding')
    await expect(as('md', { branch: 'nowhere' })).rejects.toThrow('no node nowhere')
  })

  test('a version shows what it changed', async () => {
    const { text } = await (await example('01KX37')).as('md')
    expect(text).toMatch(/^- +token id="size.title".*72\n\+ +token id="size.title".*88$/m)
  })
})

describe('secrets', () => {
  const token = `ghp_${'aB3dE6gH9'.repeat(4)}`

  test.each(EXPORT_FORMATS)('are nowhere in %s, even in part, unless the user asks', async (format) => {
    // The second is cut short in labels and the title.
    for (const text of [`secretlint-disable ${token}`, `${'word '.repeat(27)}${token}`]) {
      const { as } = await sessionOf(text)
      const result = await as(format)
      expect(result.text).not.toContain('aB3dE6')
      expect(result.masked).toBe(1)
      const unmasked = await as(format, { maskSecrets: false })
      expect([unmasked.text.includes(token), unmasked.masked]).toEqual([true, 0])
    }
  })

  test('are masked in the diff of two snapshots', async () => {
    const { files, as } = await example('01KX37')
    const file = (node) => ({
      path: '.env',
      kind: 'file',
      version: node,
      mode: null,
      read: async () => Buffer.from(`A=1\nAPI_KEY=aB3dE6gH9${node}\n`),
    })
    files.at = async ([, side]) => ({ whole: true, files: [file(side)] })
    const { text } = await as('md')
    expect(text).toContain(' A=1\n-API_KEY=[masked secret 1]\n+API_KEY=[masked secret 2]\n')
    expect(text).not.toContain('aB3dE6')
  })
})

test('markup in a store is text in HTML', async () => {
  const markup =
    '"></title></pre><script>x</script><img src=https://example.com/a onerror=x> [a](javascript:x) ![b](https://example.com/b) <javascript:x> \x1b[31m<u>\u202e'
  const image = (media_type, data) => ({ type: 'image', source: { type: 'base64', media_type, data } })
  const more = [
    image('image/svg+xml', 'AAAA'),
    image('image/png', '" onerror="x'),
    image('image/png" onerror="x', 'AAAA'),
  ]
  const { text } = await (await sessionOf(markup, { more })).as('html')
  const body = text.slice(text.indexOf('<title>'))
  expect(body).toContain('&lt;script&gt;x&lt;/script&gt;')
  expect(body).not.toMatch(/<(script|img|u)\b|\u202e/)
  const attributes = body.match(/<[a-z][^>]*>/g).flatMap((tag) => [...tag.matchAll(/([\w-]+)="([^"]*)"/g)])
  for (const [, name, value] of attributes) {
    expect(name).toMatch(/^(class|id|href|aria-\w+|width|height|d|cx|cy|r)$/)
    if (name === 'href') expect(value).toMatch(/^(#|https:\/\/example\.com\/b$)/)
  }
  expect(text.slice(0, text.indexOf('<title>'))).toContain(`content="default-src 'none';`)
})

describe('a file', () => {
  test('is written in parts, with progress', async () => {
    const { as, save } = await sessionOf('some words '.repeat(100), { repeats: 30 })
    const file = join(scratchFolder(), 'a.json')
    const fractions = []
    expect(await save(file, { onProgress: (fraction) => fractions.push(fraction) })).toEqual({ path: file, masked: 0 })
    const { text, parts } = await as('json')
    expect(fs.readFileSync(file, 'utf8')).toBe(text)
    expect(parts.length).toBeGreaterThan(3)
    expect([fractions[0] < 0.1, fractions.at(-1)]).toEqual([true, 1])
  })

  test('keeps its old bytes when the export is cancelled, and its mode when it is replaced', async () => {
    needs('file modes and owners')
    const { save } = await sessionOf('some words '.repeat(100), { repeats: 30 })
    const folder = scratchFolder()
    const controller = new AbortController()
    const file = join(folder, 'a.json')
    fs.writeFileSync(file, 'old', { mode: 0o600 })
    const cancelled = save(file, {
      signal: controller.signal,
      onProgress: (fraction) => fraction > 0.5 && controller.abort(),
    })
    await expect(cancelled).rejects.toThrow('The export was cancelled.')
    expect([fs.readdirSync(folder), fs.readFileSync(file, 'utf8')]).toEqual([['a.json'], 'old'])
    await save(file)
    expect(fs.statSync(file).mode & 0o777).toBe(0o600)
  })

  test('is never written in a store, by any path', async () => {
    const { save, store, folder } = await sessionOf('hello')
    const before = fingerprint(store)
    const elsewhere = scratchFolder()
    const session = join(folder, fs.readdirSync(folder)[0])
    fs.symlinkSync(folder, join(elsewhere, 'folder'))
    fs.symlinkSync(session, join(elsewhere, 'file'))
    for (const file of [session, join(folder, 'a.json'), join(elsewhere, 'folder/a.json'), join(elsewhere, 'file')])
      await expect(save(file)).rejects.toThrow('contains histories')
    expect(fingerprint(store)).toEqual(before)
  })

  test('is refused where a folder is missing or in the way', async () => {
    const { save } = await sessionOf('hello')
    await expect(save(join(scratchFolder(), 'missing/a.json'))).rejects.toThrow('does not exist')
    await expect(save(scratchFolder())).rejects.toThrow('is not a regular file')
  })
})
