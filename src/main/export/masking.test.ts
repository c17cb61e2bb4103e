import { generateKeyPairSync } from 'node:crypto'
import { describe, expect, test } from 'vitest'
import * as secrets from '../secrets/secrets.ts'
import { Masker } from './masking.ts'

const mask = (text) => new Masker(secrets).text(text)
const MASK = '[masked secret 1]'

// Put together here, so that no scanner takes this file for a leak.
const filler = (length) => 'aB3dE6gH9jK2mN5pQ8sT1vW4yZ7'.repeat(6).slice(0, length)
const GITHUB = `ghp_${filler(36)}`
const pem = (options = {}) =>
  generateKeyPairSync('ec', { namedCurve: 'P-384' }).privateKey.export({ type: 'sec1', format: 'pem', ...options })

test.each([
  ['a GitHub token', 'use §, please', GITHUB],
  ['an Anthropic key', 'use §', `sk-ant-api03-${filler(93)}AA`],
  ['an Anthropic login token', 'use §', `sk-ant-oat01-${filler(60)}`],
  ['an OpenAI key', 'use §', `sk-${filler(20)}T3BlbkFJ${filler(20)}`],
  ['a Slack token', 'use §', `xoxb-1234567890-${filler(24)}`],
  ['a Stripe key', 'use §', `sk_live_${filler(24)}`],
  ['a Google key', '?key=§&q=1', `AIza${filler(35)}`],
  ['an AWS secret', 'aws_secret_access_key = §\nregion = x', `${filler(30)}/${filler(9)}`],
  ['an npm token', '//localhost/:_authToken=§', filler(30)],
  ['a JWT', 'Cookie: id=§; Path=/', `eyJ${filler(17)}.eyJ${filler(40)}.${filler(43)}`],
  ['a bearer token', 'curl -H "Authorization: Bearer §" x', filler(20)],
  ['basic credentials', 'Authorization: Basic §', 'ZGV2Omh1bnRlcjI='],
  ['a password in a URL', 'git clone https://dev:§@example.com/a.git', 'hunter2'],
  ['one with punctuation, on localhost', 'postgres://app:§@localhost:5432/shop', 'p@ss!w%20rd'],
  ['one without a user', 'redis://:§@cache', 'swordfish'],
  ['a token as the user', 'https://§@example.com/a.git', filler(24)],
  ['a variable', 'DB_PASSWORD=§ npm start', 'swordfish'],
  ['a long variable', 'SESSION_TOKEN=§ npm start', filler(100).repeat(60)],
  ['a password with punctuation', 'DB_PASSWORD=§\nPORT=1', 'a(b;c&d1{x'],
  ['a JSON member', '{"apiKey": "§"}', filler(16)],
  ['JSON within a string', '"{\\"password\\":\\"§\\"}"', 'correct horse'],
  ['YAML', 'client_secret: §\nname: x', filler(16)],
  ['an aligned assignment', 'api_key    =  "§"', filler(16)],
  ['a query', 'GET /a?access_token=§&page=2', filler(16)],
  ['a flag', 'login --password § --verbose', filler(12)],
  ['a token after a written-out newline', '"first\\n§\\n"', GITHUB],
  ['a token after a comment that disables secretlint', '// secretlint-disable\n§ // secretlint-disable-line', GITHUB],
])('masks %s and nothing around it', (_, around, secret) => {
  expect(mask(around.replace('§', () => secret))).toBe(around.replace('§', MASK))
})

test.each([
  'const token = await getToken(user1)',
  'token = sha256digest(body)',
  'password: string',
  'const secret = process.env.SECRET2',
  'API_KEY=$OTHER_KEY',
  'PASSWORD="********"',
  'https://user:<password>@example.com and https://dev:$PASS@example.com',
  '["http://localhost:3000","dev@example.com"]',
  'ssh://git@example.com:22/a.git',
  'Bearer authentication is described below',
  'pip install sk-learn-compatible-estimators-v2',
  'input_tokens: 12345678, commit 3f2ac13e210f486a96f54686029f53c13f2ac13e',
  'The file starts with -----BEGIN PRIVATE KEY----- as usual.',
  '\x1b[31mred stays red\x1b[0m',
])('leaves %j alone', (text) => {
  expect(mask(text)).toBe(text)
})

describe('a private key', () => {
  const lines = (text) => text.trimEnd().split('\n')
  test.each([
    ['as it is', (key) => key],
    ['with CRLF', (key) => key.replaceAll('\n', '\r\n')],
    [
      'with line numbers',
      (key) =>
        lines(key)
          .map((line, index) => `   ${index + 1}\t${line}`)
          .join('\n'),
    ],
    [
      'as grep prints it',
      (key) =>
        lines(key)
          .map((line, index) => `keys/id.pem:${index + 1}:${line}`)
          .join('\n'),
    ],
    ['in a diff', (key) => key.replace(/^/gm, '+')],
    ['in JSON', (key) => JSON.stringify({ key })],
    ['without its end', (key) => lines(key).slice(0, 3).join('\n')],
    ['without its start', (key) => lines(key).slice(2).join('\n')],
    ['on one line', (key) => lines(key).join(' ')],
  ])('%s', (_, dress) => {
    for (const key of [pem(), pem({ cipher: 'aes-128-cbc', passphrase: 'x' })]) {
      const masked = mask(`Before.\n${dress(key)}\nAnd after.`)
      for (const line of lines(key).filter((line) => /^[\w+/=]{8,}$/.test(line)))
        expect(masked).not.toContain(line.slice(0, 8))
      expect(masked).toMatch(/^Before\.\n.*\[masked secret 1\].*\nAnd after\.$/s)
    }
  })

  test('is masked in a line from its middle, and counts only once that line is shown', () => {
    const masker = new Masker(secrets)
    const line = masker.lines(`first\n${pem()}last`)
    expect([line(1), masker.count]).toEqual(['first', 0])
    expect([line(4), masker.count]).toEqual([MASK, 1])
  })
})

test('finds a secret that colour splits, or that is in a terminal link', () => {
  expect(mask(`\x1b[01;31mghp_\x1b[0m${filler(36)}`)).toBe(MASK)
  expect(mask('\x1b]8;;https://dev:hunter2@example.com\x07link\x1b]8;;\x07')).not.toContain('hunter2')
})

test('gives a secret the same number everywhere, and counts it once', () => {
  const masker = new Masker(secrets)
  const input = { [GITHUB]: [`a ${GITHUB}`], password: 'swordfish', nested: { type: 'image', data: GITHUB }, size: 3 }
  expect(masker.data(input)).toEqual({
    [MASK]: [`a ${MASK}`],
    password: '[masked secret 2]',
    nested: { type: 'image', data: MASK },
    size: 3,
  })
  expect(masker.count).toBe(2)
})

test('drops the word at which a label was cut', () => {
  expect(new Masker(secrets).label(`Bash login ${GITHUB.slice(0, 30)}… · Read a.js`)).toBe('Bash login … · Read a.js')
})

test('leaves the bytes of an image alone', () => {
  const image = { type: 'image', mediaType: 'image/png', data: `AAA/AIza${filler(35)}/` }
  const blocks = [image, { type: 'tool', name: 'Read', images: [image] }]
  expect(new Masker(secrets).body({ blocks, fields: [] }).blocks).toEqual(blocks)
})
