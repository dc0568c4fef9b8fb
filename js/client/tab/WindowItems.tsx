import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useState } from 'react'
import type { Detail } from '../../protocol/types.js'
import { formatTokens, share } from '../format.js'
import { Section } from '../parts/Section.js'
import { useServices } from '../services.js'
import type { Original } from './Viewer.js'

const SHOWN_AT_FIRST = 12

export function WindowItems({ items, onView }: Pick<Detail, 'items'> & { onView: (original: Original) => void }) {
  const { t } = useServices()
  const [all, setAll] = useState(false)
  const largest = items[0]?.tokens ?? 0
  const toggle = items.length > SHOWN_AT_FIRST && (
    <Button size="sm" onClick={() => setAll(!all)}>
      {all ? t('fewer') : t('items.more', { count: items.length })}
    </Button>
  )

  return (
    <Section title={t('items')} aside={toggle}>
      {items.length === 0 && <p className="ck-hint">{t('items.empty')}</p>}
      <ul className="ck-rows">
        {(all ? items : items.slice(0, SHOWN_AT_FIRST)).map(({ seq, role, tokens, ...item }) => {
          const label =
            role === 'tools' || role === 'system' || role === 'checkpoint' || role === 'notice'
              ? t(`items.${role}`)
              : item.label
          const cells = (
            <>
              <span className="ck-item-role">{t(`role.${role}`)}</span>
              <span className="ck-clip ck-grow" title={item.label}>
                {label}
              </span>
              <span className="ck-item-bar">
                <span style={{ width: share(tokens, largest) }} />
              </span>
              <span className="ck-figure">{formatTokens(tokens)}</span>
            </>
          )
          return (
            <li key={seq ?? role}>
              {seq === null ? (
                <div className="ck-row">{cells}</div>
              ) : (
                <button
                  type="button"
                  className="ck-row"
                  onClick={() => onView({ seq, title: `${t(`role.${role}`)} · #${seq}`, asSent: true })}
                >
                  {cells}
                </button>
              )}
            </li>
          )
        })}
      </ul>
    </Section>
  )
}
