import type { Detail } from '../../protocol/types.js'
import { formatTime, formatTokens } from '../format.js'
import { Section } from '../parts/Section.js'
import { useServices } from '../services.js'
import type { Original } from './Viewer.js'

export function Checkpoints({ checkpoints, onView }: Pick<Detail, 'checkpoints'> & { onView: (original: Original) => void }) {
  const { t } = useServices()
  return (
    <Section title={t('checkpoints')}>
      {checkpoints.length === 0 && <p className="ck-hint">{t('checkpoints.empty')}</p>}
      <ul className="ck-rows ck-short">
        {checkpoints.toReversed().map(({ seq, time, index, kind, tokensBefore, tokensAfter }) => {
          const window = t('window', { number: index + 1 })
          return (
            <li key={seq}>
              <button type="button" className="ck-row" onClick={() => onView({ seq, title: t('checkpoints.title', { window }) })}>
                <span>{window}</span>
                <span className="ck-tag" data-state={kind === 'fallback' ? 'warning' : undefined}>{t(`checkpoint.${kind}`)}</span>
                <span className="ck-hint ck-clip ck-grow">{formatTime(time)}</span>
                <span className="ck-figure">{formatTokens(tokensBefore)} → {formatTokens(tokensAfter)}</span>
              </button>
            </li>
          )
        })}
      </ul>
    </Section>
  )
}
