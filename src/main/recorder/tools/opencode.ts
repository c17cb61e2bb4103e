import { isAbsolute, join } from 'node:path'
import { type Host, xdgDataHome } from '../../io/host.ts'
import { eventOfScript, scriptAt, waitOfScript } from './own-script.ts'
import type { Tool } from './tool.ts'

const xdg = (value: string | undefined, usual: string): string => (value && isAbsolute(value) ? value : usual)

/** OpenCode 1.x reads `OPENCODE_CONFIG_DIR` in addition to the default folder, and 2.x reads it instead. */
const settingsOf = ({ env, home }: Host): string =>
  xdg(env.OPENCODE_CONFIG_DIR, join(xdg(env.XDG_CONFIG_HOME, join(home, '.config')), 'opencode'))

export const opencode: Tool = {
  source: 'opencode',
  leastWaitSeconds: 5,
  homes: (host) => [
    join(xdgDataHome(host), 'opencode'),
    settingsOf(host),
    join(xdg(host.env.XDG_STATE_HOME, join(host.home, '.local', 'state')), 'opencode'),
  ],
  eventOf: eventOfScript,
  program: {
    name: /^\.?opencode([-.]|$)/,
    script: /[\\/]opencode"?( |$)/,
    server: /opencode\S* (serve|web|acp)( |$)/,
    asksApproval: true,
  },
  waitOf: waitOfScript,
  async installation(host, launcher) {
    const { pluginFor } = await import('./opencode-plugin.ts')
    return {
      ...scriptAt(join(settingsOf(host), 'plugins', 'backtrail.js'), launcher, pluginFor(host.platform, launcher)),
      likelyCause: 'OpenCode was probably started before the recorder was on, without plugins, or in a sandbox.',
      notes: [
        'With any plugin installed, OpenCode 1.x starts slowly until it has been run once with a network connection.',
      ],
    }
  },
}
