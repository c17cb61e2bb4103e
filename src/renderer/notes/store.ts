// Edits stars, names, notes and bookmarks. The saved values arrive as part of the library's entries.
import { create } from 'zustand'
import type { LibraryEntry } from '../../shared/library.ts'
import { call } from '../bridge.ts'
import { pause } from '../history/playback.ts'
import { openDialog } from '../shell/layout.ts'
import { showStatus } from '../shell/messages.ts'

/** What the open dialog edits. It stays the same whatever the cursor does meanwhile. */
export type Editing = { entry: LibraryEntry } & ({ field: 'name' | 'note' } | { field: 'bookmark'; node: string })

export const useNotes = create<{ editing: Editing | null }>(() => ({ editing: null }))

export function edit(editing: Editing): void {
  pause()
  useNotes.setState({ editing })
  openDialog('notes')
}

export async function toggleStar({ key, starred }: LibraryEntry): Promise<void> {
  await call('changeNotes', key, { starred: !starred })
  showStatus(starred ? 'Unstarred. The kept copy stays.' : 'Starred, and kept.')
}

export function bookmarkAt({ bookmarks }: LibraryEntry, node: string): string | undefined {
  return bookmarks?.find((bookmark) => bookmark.node === node)?.text
}
