import type { ReactNode } from 'react'
import { describeOffer } from '../../shared/keeping.ts'
import { showSettings, usePage } from '../history/pages.ts'
import { useHistory } from '../history/store.ts'
import { useLibrary } from '../library/store.ts'
import { showStatus } from '../shell/messages.ts'
import { Button } from '../ui/controls.tsx'
import { Notice } from '../ui/notices.tsx'
import { useCall } from '../ui/use-call.ts'
import { setAutoKeep, useKeeping } from './store.ts'

async function decline(): Promise<void> {
  await setAutoKeep(false)
  showStatus('No histories will be copied. You can change that in Settings.', {
    label: 'Open Settings',
    run: () => showSettings('storage'),
  })
}

/**
 * Offers to keep histories in the vault. It is shown until the user answers: on Home, and everywhere if an agent is
 * about to delete a history.
 */
export function KeepOffer(): ReactNode {
  const count = useLibrary(({ isReady, entries }) => (isReady ? entries.size : 0))
  const version = useKeeping((keeping) => keeping.version)
  // The figures follow the library, and the offer can be accepted only while they are current.
  const { value: offer, isStale } = useCall('keepOffer', count > 0 ? [] : null, `${version} ${count}`)
  const page = usePage(({ name }) => name)
  const isOnHome = useHistory(({ open }) => !open && page === 'home')
  const actions = (
    <>
      <Button className="primary" disabled={isStale} onClick={() => setAutoKeep(true)}>
        Keep my histories
      </Button>
      <Button onClick={decline}>No, thanks</Button>
    </>
  )
  return (
    offer &&
    (isOnHome || offer.expiring.length > 0) && (
      <section className="keep-offer" aria-label="Keep histories">
        <Notice severity={offer.expiring.length > 0 ? 'warning' : 'info'} actions={actions}>
          {describeOffer(offer)}
        </Notice>
      </section>
    )
  )
}
