import { Input } from '@deepseek-ai/dsh-client-ui-primitives'
import { type FormEvent, useRef, useState } from 'react'
import type { Detail } from '../../protocol/types.js'
import { ActionButton, Outcome, useAction } from '../parts/action.js'
import { Icon } from '../parts/Icon.js'
import { Section } from '../parts/Section.js'
import { useServices } from '../services.js'

export function Pins({ sessionId, pins, steerable }: Pick<Detail, 'pins'> & { sessionId: string; steerable: boolean }) {
  const { t, run } = useServices()
  const action = useAction()
  const [text, setText] = useState('')
  const form = useRef<HTMLFormElement>(null)

  function add(event: FormEvent) {
    event.preventDefault()
    action.start(async () => {
      await run(sessionId, '/ctx pin', text)
      setText((now) => (now === text ? '' : now))
    })
  }
  function remove(number: number) {
    action.start(async () => {
      await run(sessionId, `/ctx unpin ${number}`)
      // The focused button goes with its pin.
      form.current?.querySelector('input')?.focus()
    })
  }

  return (
    <Section title={t('pins')}>
      {pins.length === 0 && <p className="ck-hint">{t('pins.empty')}</p>}
      <ul className="ck-rows">
        {pins.map((pin) => (
          <li key={pin.number} className="ck-row ck-pin">
            <span className="ck-hint">{pin.number}</span>
            <span className="ck-prose ck-grow">{pin.text}</span>
            {steerable && (
              <ActionButton
                variant="ghost"
                className="ck-square"
                aria-label={t('pins.remove', { number: pin.number })}
                icon={<Icon name="remove" size={14} />}
                blocked={action.pending}
                onClick={() => remove(pin.number)}
              />
            )}
          </li>
        ))}
      </ul>
      {steerable && (
        <form ref={form} className="ck-form" onSubmit={add}>
          <Input aria-label={t('pins.text')} placeholder={t('pins.text')} value={text} onChange={(event) => setText(event.target.value)} />
          <ActionButton type="submit" blocked={action.pending || text.trim() === ''}>
            {t('pins.add')}
          </ActionButton>
        </form>
      )}
      <Outcome of={action} />
    </Section>
  )
}
