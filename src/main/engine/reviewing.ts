// Builds the prompt of a review, for the window and the commands alike.
import type { ReviewPrompt } from '../../shared/review.ts'
import type { FileHistory } from '../files/file-history.ts'
import type { Library } from '../library/library.ts'
import type { ListedHistory } from '../library/listed-history.ts'
import { reviewPrompt } from '../review/comments/prompt.ts'
import { SharingRule } from '../review/sharing/rule.ts'
import { ChosenFolders } from './service/chosen-folders.ts'

export async function promptOfReview(
  library: Library,
  listed: ListedHistory,
  files: FileHistory,
  folders = new ChosenFolders(library.options.home),
): Promise<ReviewPrompt> {
  const comments = library.entries([listed])[0]?.comments ?? []
  const rule = await SharingRule.of(files, library.options.host)
  const { linesWithoutSecrets: mask } = await import('./masking.ts')
  return reviewPrompt(files, comments, folders.workingFolder(listed, files.root), { rule, mask })
}
