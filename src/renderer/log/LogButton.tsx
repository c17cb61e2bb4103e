import { History } from 'lucide-react'
import type { ReactNode } from 'react'
import { useHistory } from '../history/store.ts'
import { IconButton } from '../ui/controls.tsx'
import { showLog } from './store.ts'

/** Opens the log of a file of the open history. */
export function LogButton({ path }: { path: string }): ReactNode {
  const key = useHistory(({ open }) => open?.info.key)
  return key && <IconButton icon={History} label="History of this file" onClick={() => showLog({ path, key })} />
}
