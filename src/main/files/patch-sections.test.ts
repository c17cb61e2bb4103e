import { expect, test } from 'vitest'
import { addedText, patchSections } from './patch-sections.ts'

const PATCH = `*** Begin Patch
*** Add File: notes.md
+A line break in Markdown${'  '}

*** Update File: old.js
*** Move to: new.js
 *** Add File: only context
-one
+two
*** Delete File: gone.js
*** End Patch
+after the end
`

test.each(['\n', '\r\n'])('a patch whose lines end in %j has a section for each file', (ending) => {
  const [added, ...others] = patchSections(PATCH.replaceAll('\n', ending))
  expect(addedText(added)).toBe('A line break in Markdown  \n')
  expect(others).toEqual([
    { action: 'Update', name: 'old.js', movedTo: 'new.js', lines: [' *** Add File: only context', '-one', '+two'] },
    { action: 'Delete', name: 'gone.js', lines: [] },
  ])
})
