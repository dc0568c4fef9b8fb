import type { RootProps } from '../host/types.js'
import { useServices } from '../services.js'

/** A link to another session, by its title. Nothing for one that the host no longer lists. */
export function SessionLink({ id, label, useSessions }: RootProps & { id: string; label: string }) {
  const { t, open } = useServices()
  const title = useSessions(list => list.byId[id]?.displayTitle)
  if (title === undefined) return null
  return (
    <button type="button" className="ck-link ck-clip" onClick={() => void open(id)}>
      {t('labelled', { label, text: title })}
    </button>
  )
}
