import { Menu, type MenuItemConstructorOptions } from 'electron'
import { COMMAND_IDS, COMMANDS, type CommandId, MENUS } from '../../shared/commands.ts'
import type { Emit } from '../../shared/ipc.ts'
import type { Places } from './places.ts'

const MOST_RECENT = 12
const isMac = process.platform === 'darwin'

/**
 * The menu only displays the shortcuts. The renderer handles them, because it knows when the user is typing in a field.
 */
function itemOf(id: CommandId, run: (id: CommandId) => void): MenuItemConstructorOptions {
  const { label, keys } = COMMANDS[id]
  // macOS registers every accelerator that a menu shows, which would stop plain keys from reaching text fields.
  const accelerator = isMac && !keys?.startsWith('CmdOrCtrl') ? undefined : keys
  return { id, label, accelerator, registerAccelerator: false, click: () => run(id) }
}

export function installMenu(places: Places, emit: Emit): void {
  const [file = [], ...others] = MENUS.map((menu) =>
    COMMAND_IDS.filter((id) => COMMANDS[id].menu === menu).flatMap((id): MenuItemConstructorOptions[] => [
      ...(COMMANDS[id].divided ? [{ type: 'separator' } as const] : []),
      itemOf(id, (picked) => emit('command', picked)),
    ]),
  )
  const recent = places.recent
    .slice(0, MOST_RECENT)
    .map((path) => ({ label: path.replaceAll('&', '&&'), click: () => void places.open([path]) }))
  file.splice(2, 0, { label: 'Open recent', enabled: recent.length > 0, submenu: recent })
  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      ...(isMac ? [{ role: 'appMenu' } as const] : []),
      { label: MENUS[0], submenu: [...file, { type: 'separator' }, { role: isMac ? 'close' : 'quit' }] },
      { role: 'editMenu' },
      ...others.flatMap((submenu, index): MenuItemConstructorOptions[] => {
        const label = MENUS[index + 1]
        return isMac && label === 'Help' ? [{ role: 'windowMenu' }, { role: 'help', submenu }] : [{ label, submenu }]
      }),
    ]),
  )
}
