import type { Status } from '../../protocol/types.js'
import { formatTokens } from '../format.js'
import { percentOf } from '../fullness.js'
import { useServices } from '../services.js'
import { Activity } from './Activity.js'
import { levelOf, Meter, RungLegend } from './Meter.js'
import { Tiers } from './Tiers.js'
import { Failure, Findings } from './trouble.js'

/** The whole status: the body of the opened HUD, and the head of the Context tab. */
export function Gauge({ status }: { status: Status }) {
  const { t } = useServices()
  const tokens = formatTokens(status.tokens)
  const percent = percentOf(status)
  return (
    <div className="ck-gauge">
      <div className="ck-gauge-main">
        <div className="ck-gauge-head">
          <strong data-level={levelOf(status)}>{percent === undefined ? '–' : `${percent}%`}</strong>
          <span>
            {status.window ? t('gauge.used', { tokens, window: formatTokens(status.window) }) : t('tokens', { tokens })}
            {' · '}
            {t('window', { number: status.windowIndex + 1 })}
          </span>
        </div>
        <Meter percent={percent} status={status} />
        <div className="ck-gauge-foot">
          <Activity status={status} />
          {status.rungs && <RungLegend rungs={status.rungs} />}
        </div>
      </div>
      <Tiers tiers={status.tiers} />
      {status.failure && <Failure {...status.failure} />}
      <Findings findings={status.problems} />
    </div>
  )
}
