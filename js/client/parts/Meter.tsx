import type { Status } from '../../protocol/types.js'
import { formatTokens, share } from '../format.js'
import { useServices } from '../services.js'

const RUNGS = ['remind', 'evict', 'cut'] as const

/** The highest rung that the session has reached. */
export function levelOf(status: Status | undefined): (typeof RUNGS)[number] | 'calm' {
  const rungs = status?.rungs
  return (rungs && RUNGS.findLast(rung => status.tokens >= rungs[rung])) || 'calm'
}

/** A bar across the model's whole window, with a mark at each rung. */
export function Meter({ percent, status }: { percent: number | undefined; status?: Status | undefined }) {
  const { rungs, window } = status ?? {}
  return (
    <span className="ck-meter" data-level={levelOf(status)} aria-hidden="true">
      <span className="ck-meter-fill" style={{ width: share(percent ?? 0, 100) }} />
      {rungs && window
        ? RUNGS.map(rung => (
            <span key={rung} className="ck-meter-mark" data-level={rung} style={{ left: share(rungs[rung], window) }} />
          ))
        : null}
    </span>
  )
}

export function RungLegend({ rungs }: { rungs: NonNullable<Status['rungs']> }) {
  const { t } = useServices()
  return (
    <ul className="ck-legend">
      {RUNGS.map(rung => (
        <li key={rung}>
          <i className="ck-key-mark" data-level={rung} />
          {t(`rung.${rung}`, { tokens: formatTokens(rungs[rung]) })}
        </li>
      ))}
    </ul>
  )
}
