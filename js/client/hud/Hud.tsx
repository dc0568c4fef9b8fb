import { useState } from 'react'
import { percentOf } from '../fullness.js'
import type { SessionProps } from '../host/types.js'
import { Activity } from '../parts/Activity.js'
import { CancelButton, isCancellable } from '../parts/CancelButton.js'
import { Gauge } from '../parts/Gauge.js'
import { Icon } from '../parts/Icon.js'
import { levelOf, Meter } from '../parts/Meter.js'
import { Popover } from '../parts/Popover.js'
import { Saving, SavingButtons, SavingHeadline } from '../parts/Saving.js'
import { Unreachable } from '../parts/trouble.js'
import { useServices, useView } from '../services.js'
import { Flag, Trouble } from './Trouble.js'

/** One line under the composer, which opens into the whole status. */
export function Hud({ sessionId }: SessionProps) {
  const { t, feed } = useServices()
  const { status, error } = useView(sessionId, { detail: false })
  const percent = status && percentOf(status)
  const advice = status?.saving
  const [open, setOpen] = useState(false)

  return (
    <Popover className="ck-hud" open={open} onClose={() => setOpen(false)}>
      <button type="button" className="ck-hud-line" aria-expanded={open} onClick={() => setOpen(!open)}>
        <span className="ck-hud-name">{t('context')}</span>
        <Meter percent={percent} status={status} />
        {percent !== undefined && <b data-level={levelOf(status)}>{percent}%</b>}
        {advice ? <SavingHeadline advice={advice} /> : status && <Activity status={status} />}
        {status && <Trouble status={status} />}
        {error !== undefined && <Flag state="warning" text={t('unreachable')} />}
        <Icon name="chevron" size={12} />
      </button>
      {status && isCancellable(status) && <CancelButton className="ck-link" variant="ghost" target={{ sessionId }} />}
      {advice && <SavingButtons sessionId={sessionId} advice={advice} asLinks />}
      {open && (
        <section className="ck-floating ck-hud-panel" aria-label={t('hud.panel')}>
          {status && <Gauge status={status} />}
          {advice && <Saving sessionId={sessionId} advice={advice} />}
          {error !== undefined && <Unreachable error={error} onRetry={() => feed.restart()} />}
          {!status && error === undefined && <p className="ck-hint">{t('loading')}</p>}
        </section>
      )}
    </Popover>
  )
}
