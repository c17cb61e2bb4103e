import fs from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { expect, onTestFinished, test } from 'vitest'
import { scratchFolder } from '../../testing/environment.ts'
import { fingerprint } from '../../testing/fixtures.ts'
import { has } from '../../testing/system.ts'
import { readInPlace, uriOf } from './in-place.ts'

const namesIn = (path) => readInPlace(path, (tables) => tables.all('SELECT name FROM birds').map(({ name }) => name))

/** The robin is only in the log. */
function writing() {
  const path = join(scratchFolder(), 'birds.db')
  const writer = new DatabaseSync(path)
  onTestFinished(() => writer.isOpen && writer.close())
  writer.exec(`PRAGMA journal_mode = WAL; CREATE TABLE birds (name); INSERT INTO birds VALUES ('wren');
    PRAGMA wal_checkpoint(TRUNCATE); INSERT INTO birds VALUES ('robin')`)
  return { path, writer }
}

test.each([
  ['by itself', [], ['wren']],
  ['with its log and index, as a kill leaves it', ['-wal', '-shm'], ['wren', 'robin']],
  ['with only its log', ['-wal'], ['wren', 'robin']],
  ['with a log that is cut short', ['-wal'], ['wren'], 100],
  ['with an empty log', ['-wal'], ['wren'], 0],
])('a database %s is read, and no file changes', (_, suffixes, names, logBytes) => {
  const [{ path }, folder] = [writing(), scratchFolder()]
  const copy = join(folder, has('POSIX file names') ? 'a #1 100%?.db' : 'a #1 100%.db')
  for (const suffix of ['', ...suffixes]) fs.copyFileSync(path + suffix, copy + suffix)
  if (logBytes !== undefined) fs.truncateSync(`${copy}-wal`, logBytes)
  const before = fingerprint(folder)
  expect(namesIn(copy)).toEqual(names)
  // Another state of the file closes the connection, which is when SQLite would tidy up.
  fs.utimesSync(copy, 1, 1)
  expect(namesIn(copy)).toEqual(names)
  expect(fingerprint(folder)).toEqual(before)
})

test('a writer is followed through its commits, a checkpoint and its exit', () => {
  const { path, writer } = writing()
  writer.exec("BEGIN; INSERT INTO birds VALUES ('lark')")
  expect(namesIn(path)).toEqual(['wren', 'robin'])
  for (const step of [
    () => writer.exec('COMMIT'),
    () => writer.exec('PRAGMA wal_checkpoint(TRUNCATE)'),
    () => writer.close(),
  ]) {
    step()
    expect(namesIn(path)).toEqual(['wren', 'robin', 'lark'])
  }
})

test('a view and a generated column are not offered', () => {
  const { path, writer } = writing()
  writer.exec('CREATE VIEW seen AS SELECT name FROM birds; CREATE TABLE nests (name, loud AS (upper(name)))')
  const offered = readInPlace(path, (tables) => [tables.has('seen', 'name'), tables.columns('nests', ['name', 'loud'])])
  expect(offered).toEqual([false, 'name,NULL AS loud'])
})

test('a file that is no database is refused by name', () => {
  const path = join(scratchFolder(), 'birds.db')
  fs.writeFileSync(path, 'wren\n'.repeat(100))
  expect(() => namesIn(path)).toThrow(`Cannot read ${path}: file is not a database.`)
})

test.each([
  ['win32', 'C:\\Users\\é 100%\\a.db', 'file:///C:/Users/é 100%25/a.db'],
  ['win32', '\\\\wsl.localhost\\Ubuntu\\a.db', 'file:////wsl.localhost/Ubuntu/a.db'],
  ['win32', '\\\\?\\C:\\a.db', 'file:////%3F/C:/a.db'],
  ['linux', '/a\\b/#1?.db', 'file:///a\\b/%231%3F.db'],
])('on %s, the URI of %s has no host', (platform, path, uri) => {
  expect(uriOf(path, platform)).toBe(uri)
})
