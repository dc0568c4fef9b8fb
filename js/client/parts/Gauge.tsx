import type { Status } from '../../protocol/types.js'
import { formatTokens } from '../format.js'
import type { Fullness } from '../host/pressure.js'
import { useServices } from '../services.js'
import { Activity } from './Activity.js'
import { levelOf, Meter, RungLegend } from './Meter.js'
import { Tiers } from './Tiers.js'
import { Failure, Findings } from './trouble.js'

/** The whole status: the body of the opened HUD, and the head of the Context tab. */
export function Gauge({ fullness, status }: { fullness: Fullness | undefined; status: Status }) {
  const { t } = useServices()
  const tokens = formatTokens((fullness ?? status).tokens)
  return (
    <div className="ck-gauge">
      <div className="ck-gauge-main">
        <div className="ck-gauge-head">
          <strong data-level={levelOf(status)}>{fullness ? `${fullness.percent}%` : '–'}</strong>
          <span>
            {fullness ? t('gauge.used', { tokens, window: formatTokens(fullness.window) }) : t('tokens', { tokens })}
            {' · '}
            {t('window', { number: status.windowIndex + 1 })}
          </span>
        </div>
        <Meter percent={fullness?.percent} status={status} />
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
