import { isAbsolute, join } from 'node:path'
import { type Host, xdgDataHome } from '../../io/host.ts'
import { str } from '../../storage/shape.ts'
import type { Tool } from './tool.ts'

const EVENTS = ['prompt', 'before', 'after', 'stop'] as const

const xdg = (value: string | undefined, usual: string): string => (value && isAbsolute(value) ? value : usual)

/** The variable names a folder that 1.x reads as well, and that 2.x reads instead. */
const settingsOf = ({ env, home }: Host): string =>
  xdg(env.OPENCODE_CONFIG_DIR, join(xdg(env.XDG_CONFIG_HOME, join(home, '.config')), 'opencode'))

export const opencode: Tool = {
  source: 'opencode',
  homes: (host) => [
    join(xdgDataHome(host), 'opencode'),
    settingsOf(host),
    join(xdg(host.env.XDG_STATE_HOME, join(host.home, '.local', 'state')), 'opencode'),
  ],
  // The input is written by Backtrail's own plugin.
  eventOf(input) {
    const [event, session, project] = [
      EVENTS.find((each) => each === input.event),
      str(input.session),
      str(input.project),
    ]
    return event && session && project ? { event, session, project, call: str(input.call) } : null
  },
  async installation(host, launcher) {
    const { pluginAt } = await import('./opencode-plugin.ts')
    return pluginAt(join(settingsOf(host), 'plugins', 'backtrail.js'), launcher)
  },
}
