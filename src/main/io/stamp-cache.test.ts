import { expect, test } from 'vitest'
import { StampCache } from './stamp-cache.ts'

const append = (text) => (outdated) => (outdated ?? '') + text

test('a value is read again only when its stamp changes, starting from the outdated value', () => {
  const cache = new StampCache()
  expect(cache.get('file', '1', append('a'))).toBe('a')
  expect(cache.get('file', '1', append('b'))).toBe('a')
  expect(cache.get('file', '2', append('c'))).toBe('ac')
})

test('a failed read is not cached, and the next read starts from nothing', async () => {
  const cache = new StampCache()
  await cache.get('file', '1', async () => 'a')
  await expect(cache.get('file', '2', () => Promise.reject(new Error('busy')))).rejects.toThrow('busy')
  expect(cache.get('file', '2', append('b'))).toBe('b')
})

test('the least recently used value is dropped beyond the limit', () => {
  const cache = new StampCache(1)
  cache.get('first', '1', append('a'))
  cache.get('second', '1', append('b'))
  expect(cache.get('first', '1', append('c'))).toBe('c')
})
