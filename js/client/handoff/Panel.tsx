// The sidebar panel of 0.2: an icon in the panel list, and the page it opens.
import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { currentSession, takesCommands } from '../host/sessions.js'
import type { RootProps, SessionRow } from '../host/types.js'
import { ActionButton, Outcome } from '../parts/action.js'
import { Gauge } from '../parts/Gauge.js'
import { Icon } from '../parts/Icon.js'
import { Section } from '../parts/Section.js'
import { useServices, useView } from '../services.js'
import { useHandoff } from './useHandoff.js'

export function PanelIcon({ size }: { size: number }) {
  return <Icon name="handoff" size={size} />
}

export function HandoffPanel({ useSessions }: RootProps) {
  const { t } = useServices()
  const session = useSessions(currentSession)
  return (
    <div className="ck ck-panel">
      <h2>{t('handoff.panel')}</h2>
      <p className="ck-hint">{t('handoff.panel.hint')}</p>
      {takesCommands(session) ? <SessionCard key={session.id} session={session} /> : <p>{t('handoff.panel.empty')}</p>}
    </div>
  )
}

function SessionCard({ session }: { session: SessionRow }) {
  const { t } = useServices()
  const { status } = useView(session.id, { detail: false })
  const { action, start, edit } = useHandoff(session.id)
  return (
    <Section title={session.displayTitle}>
      {status && <Gauge status={status} />}
      <div className="ck-form">
        <ActionButton variant="primary" size="md" busy={action.pending} onClick={start}>
          {t('handoff.now')}
        </ActionButton>
        <Button variant="outline" onClick={edit}>
          {t('handoff.edit')}
        </Button>
      </div>
      <Outcome of={action} />
    </Section>
  )
}
