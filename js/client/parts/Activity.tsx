import { StateDot } from '@deepseek-ai/dsh-client-ui-primitives'
import { useEffect, useState } from 'react'
import type { Status } from '../../protocol/types.js'
import { formatTokens } from '../format.js'
import { useServices } from '../services.js'

/** What the engine is doing, or else how far off its next cut is. */
export function Activity({ status }: { status: Status }) {
  const { t } = useServices()
  if (status.summarizing) return <Summarizing {...status.summarizing} />
  if (status.queued) return <span>{t('activity.queued')}</span>
  if (status.waiting) return <span>{t('activity.waiting')}</span>
  if (!status.rungs) return <span>{t(status.window === null ? 'activity.unmeasured' : 'activity.manual')}</span>
  const left = status.rungs.cut - status.tokens
  return <span>{left > 0 ? t(`activity.until.${status.strategy}`, { tokens: formatTokens(left) }) : t('activity.due')}</span>
}

function Summarizing({ since, ahead }: NonNullable<Status['summarizing']>) {
  const { t } = useServices()
  const [now, setNow] = useState(Date.now)
  useEffect(() => {
    const clock = setInterval(() => setNow(Date.now()), 1000)
    return () => clearInterval(clock)
  }, [])
  const seconds = Math.max(0, Math.round((now - since) / 1000))
  return (
    <span className="ck-inline">
      <StateDot state="ongoing" />
      {t(ahead ? 'activity.summarizingAhead' : 'activity.summarizing', { seconds })}
    </span>
  )
}
