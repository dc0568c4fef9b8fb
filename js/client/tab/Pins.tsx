import { type FormEvent, type KeyboardEvent, useRef, useState } from 'react'
import type { Detail, Pin } from '../../protocol/types.js'
import { useDraft } from '../drafts.js'
import { ActionButton, Outcome, useAction } from '../parts/action.js'
import { Icon } from '../parts/Icon.js'
import { Section } from '../parts/Section.js'
import { useServices } from '../services.js'

export function Pins({ sessionId, pins, steerable }: Pick<Detail, 'pins'> & { sessionId: string; steerable: boolean }) {
  const { t, run } = useServices()
  const action = useAction()
  const { draft: text, setDraft, settle } = useDraft<string>(`pin.${sessionId}`)
  // A removed pin keeps its row, so that it can be brought back and a second click does not land on the next one.
  const [removed, setRemoved] = useState<Pin[]>([])
  const field = useRef<HTMLTextAreaElement>(null)
  const isPinned = (pin: Pin) => pins.some(each => each.number === pin.number)
  const rows = [...pins, ...removed.filter(pin => !isPinned(pin))].toSorted((a, b) => a.number - b.number)
  const isBlank = !text?.trim()

  function add(event: FormEvent) {
    event.preventDefault()
    if (isBlank) return
    action.start(async () => {
      await run(sessionId, '/ctx pin', text)
      settle(text)
    })
  }
  function addOnEnter(event: KeyboardEvent) {
    if (event.key === 'Enter' && !event.shiftKey && !event.nativeEvent.isComposing) add(event)
  }
  function remove(pin: Pin) {
    action.start(async () => {
      setRemoved(earlier => [...earlier.filter(each => each.number !== pin.number), pin])
      await run(sessionId, `/ctx unpin ${pin.number}`)
      // The focused button goes with its pin.
      field.current?.focus()
    })
  }
  function restore(pin: Pin) {
    action.start(async () => {
      await run(sessionId, '/ctx pin', pin.text)
      setRemoved(earlier => earlier.filter(each => each !== pin))
    })
  }

  return (
    <Section title={t('pins')}>
      {rows.length === 0 && <p className="ck-hint">{t('pins.empty')}</p>}
      <ul className="ck-rows">
        {rows.map(pin => (
          <li key={pin.number} className="ck-row ck-pin">
            <span className="ck-hint">{pin.number}</span>
            {isPinned(pin) ? (
              <span className="ck-prose ck-grow">{pin.text}</span>
            ) : (
              <span className="ck-inline ck-hint">
                {t('pins.removed')}
                <button type="button" className="ck-link" onClick={() => restore(pin)}>
                  {t('undo')}
                </button>
              </span>
            )}
            {steerable && isPinned(pin) && (
              <ActionButton
                variant="ghost"
                className="ck-square"
                aria-label={t('pins.remove', { number: pin.number })}
                icon={<Icon name="remove" size={14} />}
                blocked={action.pending}
                onClick={() => remove(pin)}
              />
            )}
          </li>
        ))}
      </ul>
      {steerable && (
        <form className="ck-form" onSubmit={add}>
          <textarea
            ref={field}
            className="ck-textarea ck-grow"
            aria-label={t('pins.text')}
            placeholder={t('pins.text')}
            value={text ?? ''}
            onChange={event => setDraft(event.target.value || undefined)}
            onKeyDown={addOnEnter}
          />
          <ActionButton type="submit" blocked={action.pending || isBlank}>
            {t('pins.add')}
          </ActionButton>
        </form>
      )}
      <Outcome of={action} />
    </Section>
  )
}
