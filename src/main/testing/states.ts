/** Each file at a moment: its text, null where it is absent, `~text` where that is in doubt, or `?`. */
export async function statesAt({ snapshots }, moment, side = 'after') {
  const { files = [], unknown = [] } = (await snapshots.at(moment, side)) ?? {}
  const states = Object.fromEntries(unknown.map(({ path }) => [path, '?']))
  for (const file of files)
    states[file.path] = file.kind === 'absent' ? null : `${file.doubt ? '~' : ''}${await file.read()}`
  return states
}
