import { expect, test } from 'vitest'
import {
  atEachMoment,
  backup,
  backupOfAbsence,
  edit,
  externalModification,
  mayWrite,
  NOW,
  notFound,
  opaqueChange,
  partialRead,
  read,
  step,
} from './testing/timeline.ts'

test.each([
  ['a file is not doubted while nothing may have written it', [read('a'), step(), NOW], ['a']],
  [
    'a file is last seen after a possible write, and sure before it',
    [read('a'), NOW, mayWrite('possible'), NOW],
    ['a', 'a (last seen, possible)'],
  ],
  [
    'a command that names the file leaves it last seen',
    [read('a'), mayWrite('named'), NOW],
    ['a (last seen, possible)'],
  ],
  ['a likely write makes the doubt likely', [read('a'), mayWrite('likely'), NOW], ['a (last seen, likely)']],
  ['a file is next seen before a possible write', [NOW, mayWrite('possible'), read('a')], ['a (next seen, possible)']],
  ['a file is last seen from the very moment of the read', [read('a'), NOW, read('b'), mayWrite('possible')], ['a']],
  [
    'an absent file is last seen after a possible write',
    [notFound(), mayWrite('possible'), NOW],
    ['absent (last seen, possible)'],
  ],
  ['an absent file is unknown after a command that names it', [notFound(), mayWrite('named'), NOW], ['unknown']],
  [
    'a file that is absent later is unknown before a command that names it',
    [NOW, mayWrite('named'), notFound()],
    ['unknown'],
  ],
  [
    'an edit that fits is applied across a possible write',
    [read('a'), mayWrite('possible'), edit('a', 'b'), NOW],
    ['b (last seen, possible)'],
  ],
  [
    'no edit is applied across a command that names the file',
    [read('a'), mayWrite('named'), edit('a', 'b'), NOW],
    ['unknown'],
  ],
  [
    'no edit is undone across a command that names the file',
    [NOW, edit('a', 'b'), mayWrite('named'), read('b')],
    ['unknown'],
  ],
  [
    'an edit before a command that names the file still counts',
    [read('a'), edit('a', 'b'), mayWrite('named'), NOW],
    ['b (last seen, possible)'],
  ],
])('a possible write: %s', async (_, events, expected) => {
  expect(await atEachMoment('state', events)).toEqual(expected)
})

test.each([
  [
    'a read of the derived text lifts the doubt',
    [read('a'), mayWrite('possible'), NOW, edit('a', 'b'), NOW, read('b')],
    ['a', 'b'],
  ],
  [
    'such a read also clears the edits after a command that names the file',
    [read('a'), mayWrite('named'), NOW, edit('a', 'b'), NOW, read('b')],
    ['a', 'b'],
  ],
  [
    'such a read lifts the doubt of a likely write that nothing can have undone',
    [read('a'), mayWrite('likely'), NOW, read('a')],
    ['a'],
  ],
  [
    'the doubt stays between a likely write and a command that may have undone it',
    [read('a'), mayWrite('likely'), NOW, mayWrite('named'), NOW, read('a')],
    ['a (last seen, likely)', 'a'],
  ],
  [
    'a merely possible write is not taken to undo a likely one',
    [read('a'), mayWrite('likely'), NOW, mayWrite('possible'), read('a')],
    ['a'],
  ],
  [
    'two commands that only name the file are not taken to change it and change it back',
    [read('a'), mayWrite('named'), NOW, mayWrite('named'), read('a')],
    ['a'],
  ],
])('the same text at both ends: %s', async (_, events, expected) => {
  expect(await atEachMoment('state', events)).toEqual(expected)
})

test.each([
  [
    'a backup vouches for the bytes only up to a command that names the file',
    [backup('a'), NOW, mayWrite('named'), NOW, read('a')],
    ['recorded', 'derived'],
  ],
  [
    'a stored absence holds across a possible write',
    [backupOfAbsence(), mayWrite('possible'), NOW, notFound()],
    ['recorded'],
  ],
])('the same text at both ends: %s', async (_, events, expected) => {
  expect(await atEachMoment('origin', events)).toEqual(expected)
})

test.each([
  [
    'each read holds for its own step, and the steps between are likely wrong',
    [read('a'), NOW, step(), NOW, step(), NOW, read('b')],
    ['a', 'a (last seen, likely)', 'b'],
  ],
  [
    'the only possible write between two reads takes the blame',
    [read('a'), step(), NOW, mayWrite('possible'), NOW, step(), read('b')],
    ['a', 'b'],
  ],
  [
    'the file is likely wrong between two possible writes of equal degree',
    [read('a'), mayWrite('possible'), NOW, mayWrite('possible'), read('b')],
    ['a (last seen, likely)'],
  ],
  [
    'the earlier text is shown where the graver possible write lies ahead',
    [read('a'), mayWrite('possible'), NOW, mayWrite('named'), read('b')],
    ['a (last seen, possible)'],
  ],
  [
    'the later text is shown where the graver possible write lies behind',
    [read('a'), mayWrite('named'), NOW, mayWrite('possible'), read('b')],
    ['b (next seen, possible)'],
  ],
  [
    'an edit in a later step has no known result',
    [read('a'), step(), edit('a', 'b'), NOW, step(), partialRead('z')],
    ['unknown'],
  ],
  [
    'an edit in the step of the read keeps its result',
    [read('a'), edit('a', 'b'), NOW, step(), partialRead('z')],
    ['b'],
  ],
  [
    'an edit in the step of the read has no known result after a possible write',
    [read('a'), mayWrite('possible'), edit('a', 'b'), NOW, step(), partialRead('z')],
    ['unknown'],
  ],
  [
    'an edit keeps its result where a later possible write takes the blame',
    [read('a'), step(), edit('a', 'b'), step(), NOW, mayWrite('possible'), partialRead('z')],
    ['b'],
  ],
  [
    'a doubted text is preferred to an unknown one',
    [read('a'), step(), edit('a', 'b'), NOW, step(), read('c')],
    ['c (next seen, likely)'],
  ],
  [
    'the text is likely wrong from an external modification on',
    [read('a'), NOW, externalModification(), NOW],
    ['a', 'a (last seen, likely)'],
  ],
  [
    'an edit after an external modification has no known result',
    [read('a'), externalModification(), edit('a', 'b'), NOW],
    ['unknown'],
  ],
  [
    'a possible write after an external modification does not explain it',
    [read('a'), externalModification(), NOW, mayWrite('possible'), NOW],
    ['a (last seen, likely)', 'a (last seen, likely)'],
  ],
])('a change that is not recorded: %s', async (_, events, expected) => {
  expect(await atEachMoment('state', events)).toEqual(expected)
})

test.each([
  [
    'a last seen file names the read and the possible write',
    [read('a'), mayWrite('possible'), NOW],
    ['The file was last recorded at “read”. Since then, “possible write” may have changed it.'],
  ],
  [
    'a next seen file names the read and the likely write',
    [NOW, mayWrite('likely'), read('a')],
    ['The file was next recorded at “read”. Until then, “likely write” probably changed it.'],
  ],
  [
    'an edit without a base names the command before it',
    [read('a'), mayWrite('named'), edit('a', 'b'), NOW],
    ['“named write” may have changed it, so its content cannot be rebuilt from the recorded edits.'],
  ],
  [
    'a contradiction names the first event that shows it',
    [read('a'), externalModification(), edit('a', 'b'), NOW, partialRead('z')],
    ['The file was changed in a way that is not recorded, as “external modification” shows.'],
  ],
  [
    'a command that names the file is blamed for a change that is not recorded',
    [read('a'), mayWrite('named'), NOW, mayWrite('named'), read('b')],
    ['The file was last recorded at “read”. Since then, “named write” may have changed it.'],
  ],
  [
    'a merely possible write is not blamed for a change that is not recorded',
    [read('a'), mayWrite('possible'), NOW, mayWrite('possible'), read('b')],
    ['The file was last recorded at “read”. Since then, it probably changed in a way that is not recorded.'],
  ],
  [
    'a file that is never read names only a likely write',
    [opaqueChange(), mayWrite('named'), NOW, mayWrite('likely'), NOW],
    [
      'The file’s full content at that moment is not recorded.',
      '“likely write” probably changed it, and the result is not recorded.',
    ],
  ],
])('the reason: %s', async (_, events, expected) => {
  expect(await atEachMoment('reason', events)).toEqual(expected)
})
