import { expect, test } from 'vitest'
import {
  atEachMoment,
  backup,
  backupOfAbsence,
  byCommand,
  bySubagent,
  edit,
  externalModification,
  inOther,
  lostBackup,
  lostRead,
  mayWrite,
  moveFromOther,
  NOW,
  notFound,
  opaqueChange,
  partialRead,
  read,
  remove,
  rewrite,
  step,
  write,
} from './testing/timeline.ts'

test.each([
  [
    'a read is carried forward through the edits after it',
    [read('a'), NOW, edit('a', 'b'), NOW, edit('b', 'c'), NOW],
    ['a', 'b', 'c'],
  ],
  [
    'a read is carried backward through the edits before it',
    [NOW, edit('a', 'b'), NOW, edit('b', 'c'), NOW, read('c')],
    ['a', 'b', 'c'],
  ],
  ['an edit is not undone where two texts fit', [NOW, edit('a', 'b'), read('b b')], ['unknown']],
  [
    'an edit that cannot tell its result casts no doubt on the text before it',
    [read('a a'), step(), NOW, edit('a', 'b'), NOW],
    ['a a', 'unknown'],
  ],
  [
    'an edit that does not fit makes the text before it likely wrong',
    [read('a'), step(), NOW, edit('x', 'y'), NOW],
    ['a (last seen, likely)', 'unknown'],
  ],
  [
    'nothing is carried forward through a change of unknown content',
    [read('a'), step(), NOW, opaqueChange(), NOW],
    ['a', 'unknown'],
  ],
  ['nothing is carried backward through a write', [NOW, write('a'), NOW], ['unknown', 'a']],
  [
    'a write casts no doubt on the text that it replaces',
    [read('a'), step(), NOW, write('b'), step(), NOW],
    ['a', 'b'],
  ],
  ['a partial read that fits changes nothing', [read('a b'), step(), NOW, partialRead('b'), NOW], ['a b', 'a b']],
  [
    'a partial read that does not fit ends the text',
    [write('a'), step(), NOW, partialRead('z'), NOW],
    ['a (last seen, likely)', 'unknown'],
  ],
  [
    'a partial read that does not fit stops a later read from being carried back',
    [NOW, opaqueChange(), NOW, partialRead('z'), NOW, step(), read('a')],
    ['unknown', 'unknown', 'a (next seen, likely)'],
  ],
  ['a read whose content is lost is passed over', [notFound(), lostRead(), NOW], ['absent']],
  [
    'a read confirms nothing before the read that precedes it',
    [read('a'), mayWrite('possible'), NOW, mayWrite('possible'), read('b'), read('b')],
    ['a (last seen, likely)'],
  ],
  [
    'edits are undone only as far as the read before them',
    [read('a'), edit('a', 'b'), read('b'), step(), NOW, mayWrite('possible'), NOW, edit('x', 'y'), read('y')],
    ['b', 'x'],
  ],
  [
    'an edit that cannot tell its result is still checked from the next read',
    [read('a a'), step(), NOW, step(), edit('a', 'b'), read('b c')],
    ['a a (last seen, likely)'],
  ],
  [
    'the two directions agree across an edit that only one of them can pass',
    [read('a a'), step(), NOW, step(), edit('a', 'b'), read('b a')],
    ['a a'],
  ],
])('text: %s', async (_, events, expected) => {
  expect(await atEachMoment('state', events)).toEqual(expected)
})

test.each([
  ['a file that was read and removed comes back', [NOW, read('a'), remove(), NOW], ['a', 'absent']],
  ['a file is absent until a write creates it', [notFound(), step(), NOW, write('a'), NOW], ['absent', 'a']],
  ['a change of unknown content ends an absence', [notFound(), NOW, opaqueChange(), NOW], ['absent', 'unknown']],
  [
    'a partial read ends an absence',
    [notFound(), mayWrite('possible'), partialRead('a'), NOW, opaqueChange()],
    ['unknown'],
  ],
  [
    'an edit shows that an absent file was made before it',
    [notFound(), mayWrite('possible'), NOW, mayWrite('possible'), edit('a', 'b')],
    ['unknown'],
  ],
  [
    'an external modification does not itself end an absence',
    [bySubagent(remove()), externalModification(), NOW],
    ['absent'],
  ],
  ['a second failed read lifts the doubt on an absence', [notFound(), mayWrite('named'), NOW, notFound()], ['absent']],
  [
    'a failed read does not confirm a text',
    [read('a'), mayWrite('possible'), NOW, mayWrite('possible'), notFound()],
    ['a (last seen, likely)'],
  ],
  [
    'an absence is dropped where the file is read and nothing can have made it',
    [remove(), NOW, step(), NOW, step(), read('a')],
    ['a', 'a'],
  ],
  [
    'an absence is dropped where the file is edited and nothing can have made it',
    [notFound(), NOW, step(), edit('a', 'b'), read('b')],
    ['a'],
  ],
  [
    'an absence stands where a possible write can have made the file',
    [remove(), NOW, mayWrite('possible'), NOW, read('a')],
    ['absent', 'a'],
  ],
])('absence: %s', async (_, events, expected) => {
  expect(await atEachMoment('state', events)).toEqual(expected)
})

test.each([
  ['the text is derived across it', [read('a'), lostBackup(), NOW, edit('a', 'b'), NOW], ['a', 'b']],
  [
    'a damaged one is refused where nothing else holds the text',
    [lostBackup('It is damaged.'), NOW],
    ['refused: It is damaged.'],
  ],
])('a lost backup: %s', async (_, events, expected) => {
  expect(await atEachMoment('state', events)).toEqual(expected)
})

test.each([
  ['a subagent’s edit explains it', [read('a'), bySubagent(edit('a', 'b')), externalModification(), NOW], ['b']],
  [
    'the agent’s own edit does not explain it',
    [read('a'), edit('a', 'b'), externalModification(), NOW],
    ['b (last seen, likely)'],
  ],
  ['a command’s edit explains it', [read('a'), byCommand(edit('a', 'b')), externalModification(), NOW], ['b']],
  [
    'a backup does not count as the agent having read the file',
    [read('a'), bySubagent(edit('a', 'b')), backup('b'), externalModification(), NOW],
    ['b'],
  ],
  [
    'a subagent’s edit does not explain it after a possible write',
    [read('a'), bySubagent(edit('a', 'b')), mayWrite('possible'), externalModification(), NOW],
    ['b (last seen, likely)'],
  ],
  [
    'a possible write before the subagent’s edit does not matter',
    [read('a'), mayWrite('possible'), bySubagent(edit('a', 'b')), externalModification(), NOW],
    ['b (last seen, possible)'],
  ],
  [
    'a possible write before the subagent’s read does not matter',
    [read('a'), mayWrite('possible'), bySubagent(read('b')), externalModification(), NOW],
    ['b'],
  ],
  [
    'a partial read does not clear an earlier possible write',
    [
      read('a'),
      bySubagent(edit('a', 'b')),
      mayWrite('possible'),
      bySubagent(partialRead('b')),
      externalModification(),
      NOW,
    ],
    ['b (last seen, likely)'],
  ],
  [
    'one edit explains it again while the agent has not read the file',
    [read('a'), bySubagent(edit('a', 'b')), externalModification(), externalModification(), NOW],
    ['b'],
  ],
  [
    'one edit does not explain it again once the agent has read the file',
    [read('a'), bySubagent(edit('a', 'b')), externalModification({ isReadAgain: true }), externalModification(), NOW],
    ['b (last seen, likely)'],
  ],
  [
    'a later read is likely wrong before it',
    [NOW, step(), externalModification(), step(), read('a')],
    ['a (next seen, likely)'],
  ],
  [
    'a change of unknown content does not explain it',
    [read('a'), bySubagent(opaqueChange()), NOW, step(), externalModification(), step(), read('b')],
    ['b (next seen, likely)'],
  ],
  [
    'it casts no doubt beyond the next read',
    [externalModification(), read('a'), opaqueChange(), NOW, step(), read('b')],
    ['b'],
  ],
])('an external modification: %s', async (_, events, expected) => {
  expect(await atEachMoment('state', events)).toEqual(expected)
})

test.each([
  ['the file has the text of its source', [inOther(read('a')), moveFromOther(), NOW, edit('a', 'b'), NOW], ['a', 'b']],
  [
    'a possible write to the source casts doubt on that',
    [inOther(read('a')), inOther(mayWrite('possible')), moveFromOther(), NOW],
    ['a (last seen, possible)'],
  ],
  [
    'the file is unknown after a command that names the source',
    [inOther(read('a')), inOther(mayWrite('named')), moveFromOther(), NOW],
    ['unknown'],
  ],
  [
    'the file is unknown after an external modification of the source',
    [inOther(read('a')), inOther(externalModification()), moveFromOther(), NOW],
    ['unknown'],
  ],
  [
    'a read after the move does not vouch for a source that was modified externally',
    [inOther(read('a')), inOther(externalModification()), moveFromOther(), NOW, mayWrite('possible'), read('a')],
    ['a (next seen, possible)'],
  ],
  ['the file is unknown where the source is absent', [inOther(notFound()), moveFromOther(), NOW], ['unknown']],
  [
    'a read after the move confirms nothing before it',
    [read('x'), mayWrite('possible'), NOW, inOther(read('a')), moveFromOther(), read('a')],
    ['x (last seen, possible)'],
  ],
])('a move: %s', async (_, events, expected) => {
  expect(await atEachMoment('state', events)).toEqual(expected)
})

test.each([
  ['an edit keeps those of a backup', [backup('\ufeffa\r\n'), edit('a', 'b'), NOW], ['\ufeffb\r\n']],
  [
    'a later backup gives them to the versions before it',
    [read('a\n'), NOW, edit('a', 'b'), backup('\ufeffb\r\n')],
    ['\ufeffa\r\n'],
  ],
  [
    'each line of a file with mixed endings keeps its own',
    [backup('a\r\nb\nc\n'), edit('c', 'd'), NOW],
    ['a\r\nb\nd\n'],
  ],
  [
    'an edit that found other line endings does not fit',
    [backup('a\n'), edit('a', 'b', { endings: 'crlf' }), NOW],
    ['unknown'],
  ],
  [
    'an edit that found the same line endings fits',
    [backup('a\r\n'), edit('a', 'b', { endings: 'crlf' }), NOW],
    ['b\r\n'],
  ],
  [
    'an edit that found either line ending fits a file with mixed ones',
    [backup('a\nb\r\n'), edit('a', 'c', { endings: 'lf' }), NOW],
    ['c\nb\r\n'],
  ],
  [
    'the same text with other line endings is a change',
    [backup('a\n'), mayWrite('possible'), NOW, mayWrite('possible'), backup('a\r\n')],
    ['a\n (last seen, likely)'],
  ],
  [
    'the same text with a new BOM is a change',
    [backup('a'), mayWrite('possible'), NOW, mayWrite('possible'), backup('\ufeffa')],
    ['a (last seen, likely)'],
  ],
  [
    'a read that shows some BOM contradicts a backup without one',
    [backup('a'), mayWrite('possible'), NOW, mayWrite('possible'), read('a', { bom: 'some' })],
    ['a (last seen, likely)'],
  ],
  [
    'a read that shows some BOM confirms a backup with one',
    [backup('\ufeffa'), mayWrite('possible'), NOW, mayWrite('possible'), read('a', { bom: 'some' })],
    ['\ufeffa'],
  ],
  [
    'a BOM of another encoding is a change',
    [backup('\ufeffa'), mayWrite('possible'), NOW, mayWrite('possible'), read('a', { bom: 'utf16le' })],
    ['\ufeffa (last seen, likely)'],
  ],
  [
    'a read that shows neither confirms a backup',
    [backup('\ufeffa\r\n'), mayWrite('possible'), NOW, mayWrite('possible'), read('a\n')],
    ['\ufeffa\r\n'],
  ],
  [
    'a backup confirms a read that showed neither',
    [read('a\n'), mayWrite('possible'), NOW, mayWrite('possible'), backup('\ufeffa\r\n')],
    ['\ufeffa\r\n'],
  ],
  [
    'mixed endings confirm mixed endings',
    [write('a\r\nb\n'), mayWrite('possible'), NOW, mayWrite('possible'), backup('a\r\nb\n')],
    ['a\r\nb\n'],
  ],
  [
    'a write sets its own and leaves the earlier ones',
    [backup('\ufeffa\r\n'), edit('a', 'b'), NOW, write('c\n'), NOW],
    ['\ufeffb\r\n', 'c\n'],
  ],
  [
    'a write that shows another BOM leaves the earlier one',
    [backup('a'), edit('a', 'b'), NOW, rewrite('c', { bom: 'utf8' }), NOW],
    ['b', '\ufeffc'],
  ],
  [
    'mixed endings reach back through edits, ahead of those of another version',
    [backup('x\n'), opaqueChange(), read('a\nb\n'), NOW, edit('b', 'c'), backup('a\r\nc\n')],
    ['a\r\nb\n'],
  ],
  ['a write tells nothing of those before it', [read('a\n'), NOW, write('\ufeffb\r\n')], ['a\n']],
  [
    'a tool that evens mixed endings writes CRLF',
    [backup('a\r\nb\n'), rewrite('c\nb\n', { convertsMixedEndings: true }), NOW],
    ['c\r\nb\r\n'],
  ],
  [
    'a tool that evens mixed endings leaves LF alone',
    [backup('a\n'), rewrite('b\n', { convertsMixedEndings: true }), NOW],
    ['b\n'],
  ],
  [
    'a tool that keeps mixed endings leaves them mixed',
    [backup('a\r\nb\nc\n'), rewrite('a\nb\nd\n'), NOW],
    ['a\r\nb\nd\n'],
  ],
  [
    'a later backup with mixed endings is the model for the edits after it',
    [backup('a\r\nb\nc\n'), edit('c', 'd'), backup('a\nb\r\nd\n'), edit('d', 'e'), NOW],
    ['a\nb\r\ne\n'],
  ],
  [
    'a moved file lends them to the versions after it',
    [inOther(backup('a\r\n')), moveFromOther(), opaqueChange(), read('b\n'), NOW],
    ['b\r\n'],
  ],
])('line endings and BOM: %s', async (_, events, expected) => {
  expect(await atEachMoment('state', events)).toEqual(expected)
})

test.each([
  [
    'a read alone gives LF and no BOM',
    [read('a\n'), NOW],
    ['no BOM, because the history does not record it; LF line endings, because the history does not record it.'],
  ],
  [
    'nothing is assumed where only edits follow a backup',
    [backup('a\r\n'), edit('a', 'b'), NOW, read('b\n'), NOW],
    ['nothing', 'nothing'],
  ],
  [
    'a read after a command that names the file only borrows the form',
    [backup('a\r\n'), mayWrite('named'), read('a\n'), NOW],
    ['no BOM, as in another version; CRLF line endings, as in another version.'],
  ],
  [
    'a read of another text only borrows the form',
    [backup('a\r\n'), mayWrite('possible'), read('b\n'), NOW],
    ['no BOM, as in another version; CRLF line endings, as in another version.'],
  ],
  ['a write that keeps the form assumes nothing', [backup('a\r\n'), rewrite('b\n'), NOW], ['nothing']],
  [
    'such a write only borrows the form after an external modification',
    [read('a\n', { bom: 'none', endings: 'crlf' }), externalModification(), rewrite('b\n'), NOW],
    ['no BOM, as in another version; CRLF line endings, as in another version.'],
  ],
  [
    'a read that confirms the text keeps the form despite an external modification',
    [write('a\r\n'), externalModification(), read('a\n'), NOW],
    ['nothing'],
  ],
  [
    'an edit that may mix line endings makes CRLF an assumption',
    [backup('a\r\n'), edit('a', 'b', { mayMixEndings: true }), NOW],
    ['CRLF line endings, as in another version.'],
  ],
  [
    'an edit that may mix line endings leaves LF sure',
    [backup('a\n'), edit('a', 'b', { mayMixEndings: true }), NOW],
    ['nothing'],
  ],
  [
    'a read that shows some BOM does not blur a known one',
    [write('\ufeffa'), read('a', { bom: 'some' }), NOW],
    ['nothing'],
  ],
  [
    'a read that shows some BOM leaves the encoding assumed',
    [read('a', { bom: 'some' }), NOW],
    ['UTF-8 with a BOM, because the history does not record it.'],
  ],
  [
    'a backup settles which BOM an earlier read showed',
    [read('a', { bom: 'some' }), NOW, edit('a', 'b'), backup('\ufeffb')],
    ['nothing'],
  ],
  [
    'mixed endings are sure as written and assumed after an edit',
    [write('a\r\nb\n'), read('a\nb\n'), NOW, edit('b', 'c'), NOW],
    ['nothing', 'mixed line endings, as in another version.'],
  ],
])('what is assumed about the bytes: %s', async (_, events, expected) => {
  expect(await atEachMoment('assumed', events)).toEqual(expected)
})

test.each([
  [
    'a backup is recorded and an edit of it is derived',
    [backup('a'), NOW, edit('a', 'b'), NOW],
    ['recorded', 'derived'],
  ],
  ['a backup makes the same text before it recorded', [read('a'), NOW, backup('a')], ['recorded']],
  [
    'a read or partial read leaves a backup recorded',
    [backup('a'), partialRead('a'), NOW, read('a'), NOW],
    ['recorded', 'recorded'],
  ],
  [
    'an absence is recorded only where the tool stored it',
    [notFound(), NOW, write('a'), backupOfAbsence(), NOW],
    ['derived', 'recorded'],
  ],
])('origin: %s', async (_, events, expected) => {
  expect(await atEachMoment('origin', events)).toEqual(expected)
})

test.each([
  [
    'edits and writes keep those of a backup',
    [backup('a', 0o755), edit('a', 'b'), NOW, write('c'), NOW],
    [0o755, 0o755],
  ],
  [
    'a later backup gives them to the versions before it',
    [read('a'), NOW, edit('a', 'b'), backup('b', 0o755)],
    [0o755],
  ],
  [
    'a backup with other permissions changes them from then on',
    [backup('a', 0o644), NOW, backup('a', 0o755), NOW],
    [0o644, 0o755],
  ],
  ['a read keeps them', [backup('a', 0o755), read('a'), NOW], [0o755]],
  [
    'they are not known after a command that names the file',
    [backup('a', 0o755), mayWrite('named'), write('b'), NOW],
    [null],
  ],
])('permissions: %s', async (_, events, expected) => {
  expect(await atEachMoment('mode', events)).toEqual(expected)
})

test.each([
  ['it exists on both sides of an edit', [NOW, edit('a', 'b'), NOW], [true, true]],
  ['it need not exist before a write', [NOW, write('a')], [false]],
  ['it exists on both sides of a partial read', [NOW, partialRead('a'), NOW, opaqueChange()], [true, true]],
  ['it exists after a change of unknown content', [opaqueChange(), NOW], [true]],
  [
    'an external modification does not show that it exists',
    [NOW, externalModification(), NOW, opaqueChange()],
    [false, false],
  ],
  ['an absence that is doubted does not show that it exists', [notFound(), mayWrite('named'), NOW], [false]],
])('an unknown file: %s', async (_, events, expected) => {
  expect(await atEachMoment('exists', events)).toEqual(expected)
})

test.each([
  ['it is untouched where the reads agree', [read('a'), read('a'), NOW], [true]],
  ['it is not untouched where the reads differ', [read('a'), read('b'), NOW], [false]],
])('a file that is only read: %s', async (_, events, expected) => {
  expect(await atEachMoment('isUntouched', events)).toEqual(expected)
})

test.each([
  [
    'the same backup is the same version, even after a command that names the file',
    [backup('a'), NOW, mayWrite('named'), backup('a'), NOW],
    true,
  ],
  ['a second read of the same text is the same version', [read('a'), NOW, read('a'), NOW], true],
  ['a write of another text is another version', [backup('a'), NOW, rewrite('b'), NOW], false],
])('the version: %s', async (_, events, isSame) => {
  const [first, second] = await atEachMoment('version', events)
  expect(first === second).toBe(isSame)
})

test.each([
  ['an edit is a change', [read('a'), NOW, edit('a', 'b'), NOW], false],
  ['a read or partial read is no change', [read('a'), NOW, partialRead('a'), read('a'), NOW], true],
  ['the removal of a file is a change', [read('a'), NOW, remove(), NOW], false],
  ['the removal of an absent file is no change', [notFound(), NOW, remove(), NOW], true],
])('the last change: %s', async (_, events, isSame) => {
  const [first, second] = await atEachMoment('lastChange', events)
  expect(first === second).toBe(isSame)
})
