import { StateDot } from '@deepseek-ai/dsh-client-ui-primitives'
import { useState } from 'react'
import type { Status } from '../../protocol/types.js'
import { ringFullness } from '../host/pressure.js'
import type { SessionProps } from '../host/types.js'
import { Activity } from '../parts/Activity.js'
import { Gauge } from '../parts/Gauge.js'
import { Icon } from '../parts/Icon.js'
import { levelOf, Meter } from '../parts/Meter.js'
import { Popover } from '../parts/Popover.js'
import { Unreachable } from '../parts/trouble.js'
import { useServices, useView } from '../services.js'

/** One line under the composer, which opens into the whole status. */
export function Hud({ sessionId, useProjection }: SessionProps) {
  const { t, feed } = useServices()
  const { status, error } = useView(sessionId, { detail: false })
  const fullness = ringFullness(useProjection('contextPressure'), status)
  const [open, setOpen] = useState(false)

  return (
    <Popover className="ck-hud" open={open} onClose={() => setOpen(false)}>
      <button type="button" className="ck-hud-line" aria-expanded={open} onClick={() => setOpen(!open)}>
        <span>{t('context')}</span>
        <Meter percent={fullness?.percent} status={status} />
        {fullness && <b data-level={levelOf(status)}>{fullness.percent}%</b>}
        {status && <Activity status={status} />}
        {status && <Trouble status={status} />}
        {error !== undefined && <Flag state="warning" text={t('unreachable')} />}
        <Icon name="chevron" size={12} />
      </button>
      {open && (
        <section className="ck-floating ck-hud-panel" aria-label={t('hud.panel')}>
          {status && <Gauge fullness={fullness} status={status} />}
          {error !== undefined && <Unreachable error={error} onRetry={() => feed.restart()} />}
          {!status && error === undefined && <p className="ck-hint">{t('loading')}</p>}
        </section>
      )}
    </Popover>
  )
}

function Trouble({ status: { failure, problems } }: { status: Status }) {
  const { t } = useServices()
  if (failure) return <Flag state="error" text={t('labelled', { label: t(`failure.${failure.kind}`), text: failure.cause })} />
  if (problems.length === 0) return null
  return <Flag state="warning" text={t('hud.check', { subjects: [...new Set(problems.map((each) => each.subject))].join(', ') })} />
}

function Flag({ state, text }: { state: 'warning' | 'error'; text: string }) {
  return (
    <span className="ck-inline ck-hud-flag" data-state={state}>
      <StateDot state={state} />
      <span className="ck-clip">{text}</span>
    </span>
  )
}
