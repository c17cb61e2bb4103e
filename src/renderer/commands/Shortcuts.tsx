import type { ReactNode } from 'react'
import { COMMAND_IDS, COMMANDS, MENUS } from '../../shared/commands.ts'
import { closeDialog } from '../shell/layout.ts'
import { Dialog } from '../ui/Dialog.tsx'
import { Scroller } from '../ui/Scroller.tsx'
import { Keys } from './CommandButton.tsx'

export function Shortcuts(): ReactNode {
  const footer = (
    <span className="fill muted">
      In a list, ↑ and ↓ move and Enter opens. Esc clears find, then the range, then the compare mark.
    </span>
  )
  return (
    <Dialog title="Keyboard shortcuts" size="medium" footer={footer} onClose={closeDialog} closesOnOutsideClick>
      <Scroller label="Shortcuts" data-focus>
        <div className="shortcuts">
          {MENUS.map((menu) => (
            <section key={menu}>
              <h3>{menu}</h3>
              <dl>
                {COMMAND_IDS.filter((id) => COMMANDS[id].menu === menu && COMMANDS[id].keys).map((id) => (
                  <div key={id}>
                    <dt>{COMMANDS[id].label}</dt>
                    <dd>
                      <Keys command={id} />
                    </dd>
                  </div>
                ))}
              </dl>
            </section>
          ))}
        </div>
      </Scroller>
    </Dialog>
  )
}
