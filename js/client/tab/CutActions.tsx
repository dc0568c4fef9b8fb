import { Input } from '@deepseek-ai/dsh-client-ui-primitives'
import { useState } from 'react'
import { ActionButton, Outcome, useAction } from '../parts/action.js'
import { useServices } from '../services.js'

type Cut = 'compact' | 'rollover'

export function CutActions({ sessionId }: { sessionId: string }) {
  const { t, run } = useServices()
  const action = useAction()
  const [text, setText] = useState('')
  const [chosen, setChosen] = useState<Cut>()

  function cut(kind: Cut) {
    action.start(async () => {
      setChosen(kind)
      const output = await run(sessionId, `/ctx ${kind}`, text)
      setText('')
      return output
    })
  }
  const state = (kind: Cut) => ({ busy: action.pending && chosen === kind, blocked: action.pending, title: t(`cut.${kind}.hint`) })

  return (
    <>
      <form
        className="ck-form"
        onSubmit={(event) => {
          event.preventDefault()
          cut('compact')
        }}
      >
        <Input aria-label={t('cut.focus')} placeholder={t('cut.focus')} value={text} onChange={(event) => setText(event.target.value)} />
        <ActionButton type="submit" variant="primary" {...state('compact')}>
          {t('cut.compact')}
        </ActionButton>
        <ActionButton {...state('rollover')} onClick={() => cut('rollover')}>
          {t('cut.rollover')}
        </ActionButton>
      </form>
      <Outcome of={action} />
    </>
  )
}
