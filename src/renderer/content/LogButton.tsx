import { History } from 'lucide-react'
import type { ReactNode } from 'react'
import { showLog } from '../history/pages.ts'
import { useHistory } from '../history/store.ts'
import { IconButton } from '../ui/controls.tsx'

/** Opens the log of a file of the open history. */
export function LogButton({ path }: { path: string }): ReactNode {
  const key = useHistory(({ open }) => open?.info.key)
  return key && <IconButton icon={History} label="History of this file" onClick={() => showLog({ path, key })} />
}
