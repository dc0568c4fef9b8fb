import type { Detail } from '../../protocol/types.js'
import { Icon } from '../parts/Icon.js'
import { Section } from '../parts/Section.js'
import { useServices } from '../services.js'

export function Notes({ notes }: Pick<Detail, 'notes'>) {
  const { t } = useServices()
  return (
    <Section title={t('notes')}>
      {notes.length === 0 && <p className="ck-hint">{t('notes.empty')}</p>}
      <ul className="ck-rows ck-short">
        {notes.map(({ id, title, content, tags }) => (
          <li key={id}>
            <details className="ck-fold ck-note">
              <summary className="ck-row">
                <Icon name="chevron" size={12} />
                <span className="ck-clip ck-grow" title={title}>
                  {title || id}
                </span>
                {[...new Set(tags)].map(tag => (
                  <span key={tag} className="ck-tag ck-clip">
                    {tag}
                  </span>
                ))}
              </summary>
              <p className="ck-prose">{content}</p>
            </details>
          </li>
        ))}
      </ul>
    </Section>
  )
}
