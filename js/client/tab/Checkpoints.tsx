import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useState } from 'react'
import type { Detail } from '../../protocol/types.js'
import { formatTime, formatTokens } from '../format.js'
import { LoggedDocument, NextCut } from '../parts/PartsDialog.js'
import { Section } from '../parts/Section.js'
import { useServices } from '../services.js'

export function Checkpoints({ sessionId, checkpoints }: Pick<Detail, 'checkpoints'> & { sessionId: string }) {
  const { t } = useServices()
  const [viewed, view] = useState<{ seq: number; title: string } | 'next'>()
  const close = () => view(undefined)
  return (
    <Section
      title={t('checkpoints')}
      aside={
        <Button size="sm" onClick={() => view('next')}>
          {t('next')}
        </Button>
      }
    >
      {checkpoints.length === 0 && <p className="ck-hint">{t('checkpoints.empty')}</p>}
      <ul className="ck-rows ck-short">
        {checkpoints.toReversed().map(({ seq, time, index, kind, tokensBefore, tokensAfter }) => {
          const window = t('window', { number: index + 1 })
          return (
            <li key={seq}>
              <button
                type="button"
                className="ck-row"
                onClick={() => view({ seq, title: t('checkpoints.title', { window }) })}
              >
                <span>{window}</span>
                <span className="ck-tag" data-state={kind === 'fallback' ? 'warning' : undefined}>
                  {t(`checkpoint.${kind}`)}
                </span>
                <span className="ck-hint ck-clip ck-grow">{formatTime(time)}</span>
                <span className="ck-figure">
                  {formatTokens(tokensBefore)} → {formatTokens(tokensAfter)}
                </span>
              </button>
            </li>
          )
        })}
      </ul>
      {viewed === 'next' && <NextCut sessionId={sessionId} onClose={close} />}
      {typeof viewed === 'object' && <LoggedDocument sessionId={sessionId} {...viewed} onClose={close} />}
    </Section>
  )
}
