import type { Status } from '../../protocol/types.js'
import { formatTokens } from '../format.js'
import { useServices } from '../services.js'

const TIERS = ['fold', 'spill', 'evict', 'cut'] as const

/** How often each tier ran, and the tokens it saved. */
export function Tiers({ tiers }: Pick<Status, 'tiers'>) {
  const { t } = useServices()
  return (
    <dl className="ck-tiers">
      {TIERS.map(tier => {
        const { runs, savedTokens } = tiers[tier]
        return (
          <div key={tier} title={t(`tier.${tier}.hint`)}>
            <dt>{t(`tier.${tier}`)}</dt>
            <dd className="ck-tier-runs">{t(runs === 1 ? 'tier.run' : 'tier.runs', { runs })}</dd>
            <dd>{t('tier.saved', { tokens: formatTokens(savedTokens) })}</dd>
          </div>
        )
      })}
    </dl>
  )
}
