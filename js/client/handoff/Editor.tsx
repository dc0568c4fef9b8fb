import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { type ReactNode, useEffect, useState } from 'react'
import { messageOf } from '../format.js'
import { ActionButton, Outcome, useAction } from '../parts/action.js'
import { Dialog } from '../parts/Dialog.js'
import { useServices } from '../services.js'
import { handOff } from './follow.js'

/** The dialog that shows the document before it is sent. Edits outlive Escape or a stray click outside; only Cancel drops them. */
export function useEditor(sessionId: string): { open: () => void; dialog: ReactNode } {
  const [open, setOpen] = useState(false)
  const [edited, setEdited] = useState<string>()
  return {
    open: () => setOpen(true),
    dialog: open && <Editor sessionId={sessionId} edited={edited} onEdit={setEdited} onClose={() => setOpen(false)} />,
  }
}

interface EditorProps {
  sessionId: string
  edited: string | undefined
  onEdit: (text: string | undefined) => void
  onClose: () => void
}

function Editor({ sessionId, edited, onEdit, onClose }: EditorProps) {
  const services = useServices()
  const { t, ask } = services
  const action = useAction()
  const [draft, setDraft] = useState<{ document?: string; error?: string }>({})
  const text = edited ?? draft.document
  const sent = action.outcome?.failed === false

  useEffect(() => {
    const stop = new AbortController()
    ask('handoffDraft', { sessionId }, stop.signal).then(setDraft, (error) => stop.signal.aborted || setDraft({ error: messageOf(error) }))
    return () => stop.abort()
  }, [ask, sessionId])

  function discard() {
    onEdit(undefined)
    onClose()
  }
  function send() {
    action.start(async () => (await handOff(services, sessionId, `--document ${text}`)) ?? discard())
  }

  const footer = (
    <>
      <Button variant="outline" onClick={discard}>{t(sent ? 'done' : 'cancel')}</Button>
      <ActionButton variant="primary" size="md" busy={action.pending} blocked={sent || !text?.trim()} onClick={send}>
        {t('handoff')}
      </ActionButton>
    </>
  )
  return (
    <Dialog title={t('handoff.document')} onClose={onClose} footer={footer}>
      <p className="ck-hint">{t('handoff.document.hint')}</p>
      <textarea
        className="ck-document"
        aria-label={t('handoff.document')}
        spellCheck={false}
        readOnly={text === undefined}
        placeholder={text === undefined && draft.error === undefined ? t('loading') : ''}
        value={text ?? ''}
        onChange={(event) => onEdit(event.target.value)}
      />
      {draft.error !== undefined && <Outcome of={{ outcome: { failed: true, text: draft.error } }} />}
      <Outcome of={action} />
    </Dialog>
  )
}
