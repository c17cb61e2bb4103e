import { ChevronDown, ChevronUp, X } from 'lucide-react'
import { type ReactNode, useEffect } from 'react'
import { counted } from '../../shared/format.ts'
import { CommandIcon } from '../commands/CommandButton.tsx'
import { closeFind, refreshMatches, setFindQuery, useFind, walkMatches } from '../history/find.ts'
import { useOpen } from '../history/store.ts'
import { IconButton } from '../ui/controls.tsx'

function Tally(): ReactNode {
  const { matches, query } = useFind()
  const row = useOpen(({ cursor }) => cursor?.row ?? -1)
  if (!matches || query === '') return null
  const place = matches.has(row) ? `${[...matches].indexOf(row) + 1} of ` : ''
  return matches.size === 0 ? 'No match' : `${place}${counted(matches.size, 'step')}`
}

export function FindBar(): ReactNode {
  const isOpen = useFind((find) => find.isOpen)
  const query = useFind((find) => find.query)
  const { key, rows } = useOpen(({ info }) => info)
  useEffect(() => {
    if (isOpen && rows > 0) refreshMatches(key, query)
  }, [isOpen, key, query, rows])
  return (
    isOpen && (
      <div className="bar">
        <input
          id="find"
          className="fill"
          aria-label="Find in this history"
          placeholder="Find in this history"
          value={query}
          onChange={({ target }) => setFindQuery(target.value)}
          onKeyDown={({ key: pressed, shiftKey, nativeEvent }) =>
            pressed === 'Enter' && !nativeEvent.isComposing && walkMatches(shiftKey ? -1 : 1)
          }
        />
        <output className="minor" aria-label="Matches">
          <Tally />
        </output>
        <CommandIcon command="previousMatch" icon={ChevronUp} />
        <CommandIcon command="nextMatch" icon={ChevronDown} />
        <IconButton icon={X} label="Close find" onClick={closeFind} />
      </div>
    )
  )
}
