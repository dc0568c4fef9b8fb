import { Input } from '@deepseek-ai/dsh-client-ui-primitives'
import { type FormEvent, useState } from 'react'
import type { Status } from '../../protocol/types.js'
import { useDraft } from '../drafts.js'
import { ActionButton, Outcome, useAction } from '../parts/action.js'
import { CancelButton, isCancellable } from '../parts/CancelButton.js'
import { useServices } from '../services.js'

type Cut = 'compact' | 'rollover'

export function CutActions({ sessionId, status }: { sessionId: string; status: Status }) {
  const { t, run, ask } = useServices()
  // Each has its own, so that a new window can take over from a summary that hangs.
  const actions = { compact: useAction(), rollover: useAction() }
  const { draft: text, setDraft, settle } = useDraft<string>(`cut.${sessionId}`)
  const [latest, setLatest] = useState<{ kind: Cut; queued?: boolean }>({ kind: 'compact' })
  const isSummarizing = status.summarizing?.ahead === false

  function cut(kind: Cut) {
    actions[kind].start(async () => {
      setLatest({ kind })
      const output = await run(sessionId, `/ctx ${kind}`, text)
      const after = (await ask('watch', { sessionId, detail: false })).status
      // The words stay until a cut has used them.
      if (after.windowIndex > status.windowIndex) settle(text)
      setLatest(now => (now.kind === kind ? { kind, queued: after.queued } : now))
      return output
    })
  }
  function submit(event: FormEvent) {
    event.preventDefault()
    if (!isSummarizing) cut('compact')
  }

  const hasLapsed = latest.queued === true && !status.queued
  return (
    <>
      <form className="ck-form" onSubmit={submit}>
        <Input
          aria-label={t('cut.focus')}
          placeholder={t('cut.focus')}
          value={text ?? ''}
          onChange={event => setDraft(event.target.value || undefined)}
        />
        <ActionButton
          type="submit"
          variant="primary"
          title={t('cut.compact.hint')}
          busy={actions.compact.pending}
          blocked={isSummarizing || actions.rollover.pending}
        >
          {t('cut.compact')}
        </ActionButton>
        <ActionButton title={t('cut.rollover.hint')} busy={actions.rollover.pending} onClick={() => cut('rollover')}>
          {t('cut.rollover')}
        </ActionButton>
        {isCancellable(status) && <CancelButton target={{ sessionId }} />}
      </form>
      {!hasLapsed && <Outcome of={actions[latest.kind]} />}
    </>
  )
}
