import { Input } from '@deepseek-ai/dsh-client-ui-primitives'
import { useEffect, useRef, useState } from 'react'
import type { Queries } from '../../protocol/types.js'
import { formatTime } from '../format.js'
import { ActionButton, Outcome, useAction } from '../parts/action.js'
import { Highlighted } from '../parts/Highlighted.js'
import { Icon } from '../parts/Icon.js'
import { Section } from '../parts/Section.js'
import { useServices } from '../services.js'
import type { Original } from './Viewer.js'

type Found = Queries['search'][1] & { query: string }

/** The snippet's line that holds the match, or all of it when no one line does. */
function matchingLine(snippet: string, query: string, offset: number): string {
  const lines = snippet.split('\n')
  const at = lines.findIndex((line) => line.toLowerCase().includes(query.toLowerCase()))
  return (at <= 0 && offset > 0 ? '…' : '') + (lines[at] ?? snippet)
}

export function History({ sessionId, onView }: { sessionId: string; onView: (original: Original) => void }) {
  const { t, ask } = useServices()
  const action = useAction()
  const [text, setText] = useState('')
  const [found, setFound] = useState<Found>()
  const list = useRef<HTMLUListElement>(null)

  // This section comes last, so its first matches would land behind the composer.
  const searched = found?.query
  useEffect(() => {
    if (searched !== undefined) list.current?.closest('section')?.scrollIntoView({ block: 'start' })
  }, [searched])

  function search(query: string, earlier?: Found) {
    action.start(async () => {
      const page = await ask('search', { sessionId, query, offset: earlier?.nextOffset ?? 0 })
      // New matches push older ones onto the next page, where they would show twice.
      const kept = earlier?.hits ?? []
      const fresh = page.hits.filter((hit) => !kept.some((each) => each.seq === hit.seq && each.offset === hit.offset))
      setFound({ ...page, query, hits: [...kept, ...fresh] })
    })
  }

  return (
    <Section title={t('history')} aside={<span className="ck-hint" role="status">{found && t('history.total', { total: found.total })}</span>}>
      <form
        className="ck-form"
        role="search"
        onSubmit={(event) => {
          event.preventDefault()
          search(text.trim())
        }}
      >
        <Input icon={<Icon name="search" />} aria-label={t('history.query')} placeholder={t('history.query')} value={text} onChange={(event) => setText(event.target.value)} />
        <ActionButton type="submit" busy={action.pending} blocked={text.trim() === ''}>
          {t('history.search')}
        </ActionButton>
      </form>
      <Outcome of={action} />
      <ul ref={list} className="ck-rows">
        {found?.hits.map(({ seq, time, role, tool, snippet, offset, removed }) => {
          const title = [t(`role.${role}`), tool, `#${seq}`].filter(Boolean).join(' · ')
          return (
            <li key={`${seq} ${offset}`}>
              <button type="button" className="ck-row ck-hit" onClick={() => onView({ seq, title, offset, query: found.query })}>
                <span className="ck-inline ck-hint">
                  {title} · {formatTime(time)}
                  {removed && <span className="ck-tag" data-state="warning">{t('history.removed')}</span>}
                </span>
                <span className="ck-snippet"><Highlighted text={matchingLine(snippet, found.query, offset)} query={found.query} /></span>
              </button>
            </li>
          )
        })}
      </ul>
      {found && found.nextOffset !== null && (
        <ActionButton variant="ghost" blocked={action.pending} onClick={() => search(found.query, found)}>
          {t('history.more')}
        </ActionButton>
      )}
    </Section>
  )
}
