// The dialog that shows the document before it is sent. An edit is kept until it is sent or cancelled.
import { useState, useSyncExternalStore } from 'react'
import type { HandoffDraft } from '../../protocol/types.js'
import { useDraft } from '../drafts.js'
import { ActionButton, Outcome, useAction } from '../parts/action.js'
import { Dialog } from '../parts/Dialog.js'
import { PartView, titleOf } from '../parts/Parts.js'
import { Pending } from '../parts/PartsDialog.js'
import { useAnswer, useServices } from '../services.js'
import { handOff } from './follow.js'

interface Edit {
  /** The document that the engine had written when the edit began. */
  basis: string
  text: string
  /** New bodies for the parts of `text`. Empty while none is changed. */
  bodies: string[]
}

export const draftKey = (sessionId: string) => `handoff.${sessionId}`

export function EditorOverlay() {
  const { editing } = useServices()
  const sessionId = useSyncExternalStore(editing.subscribe, editing.get)
  return (
    sessionId !== undefined && <Editor key={sessionId} sessionId={sessionId} onClose={() => editing.set(undefined)} />
  )
}

function Editor({ sessionId, onClose }: { sessionId: string; onClose: () => void }) {
  const services = useServices()
  const { t, ask } = services
  const action = useAction()
  const { answer: current, error } = useAnswer('handoffDraft', { sessionId })
  const { draft: edited, setDraft: setEdited } = useDraft<Edit>(draftKey(sessionId))
  const [raw, setRaw] = useState(false)
  const edit = edited ?? (current && { basis: current.document, text: current.document, bodies: [] })
  const sent = action.outcome?.failed === false
  const blocked = action.pending || sent || !current || !edit?.text.trim()

  const textOf = async ({ text, bodies }: Edit) => (await ask('editParts', { text, bodies })).text

  function discard() {
    setEdited(undefined)
    onClose()
  }
  function send(option: '--stop' | '') {
    action.start(async () => {
      const document = edited ? `--document ${await textOf(edited)}` : ''
      const remark = await handOff(services, sessionId, `${option} ${document}`)
      setEdited(undefined)
      return remark ?? onClose()
    })
  }
  function toggleRaw() {
    action.start(async () => {
      if (edited) setEdited({ ...edited, text: await textOf(edited), bodies: [] })
      setRaw(!raw)
    })
  }

  // A handoff that has been sent cannot be called back, so nothing offers to.
  const footer = (
    <>
      <ActionButton size="md" blocked={action.pending} onClick={discard}>
        {t(sent ? 'done' : 'cancel')}
      </ActionButton>
      {current?.running && (
        <ActionButton size="md" blocked={blocked} onClick={() => send('')}>
          {t('handoff.leaveRunning')}
        </ActionButton>
      )}
      <ActionButton
        variant="primary"
        size="md"
        busy={action.pending}
        blocked={blocked}
        onClick={() => send(current?.running ? '--stop' : '')}
      >
        {t(current?.running ? 'handoff.stop' : 'handoff')}
      </ActionButton>
    </>
  )
  return (
    <Dialog title={t('handoff.document')} onClose={() => action.pending || onClose()} footer={footer}>
      {current && <Warnings draft={current} />}
      {current && edited && edited.basis !== current.document && (
        <div className="ck-form ck-warning">
          <p className="ck-grow">{t('handoff.stale')}</p>
          <ActionButton onClick={() => setEdited(undefined)}>{t('handoff.refresh')}</ActionButton>
        </div>
      )}
      <div className="ck-form">
        <p className="ck-hint ck-grow">{t('handoff.document.hint')}</p>
        <ActionButton onClick={toggleRaw}>{t(raw ? 'parts.readable' : 'parts.raw')}</ActionButton>
      </div>
      {edit && raw && (
        <textarea
          className="ck-document"
          aria-label={t('handoff.document')}
          spellCheck={false}
          value={edit.text}
          onChange={event => setEdited({ ...edit, text: event.target.value })}
        />
      )}
      {edit && !raw && <PartsEditor edit={edit} attached={current?.attached ?? []} onEdit={setEdited} />}
      {!current && <Pending error={error} />}
      <Outcome of={action} />
    </Dialog>
  )
}

function Warnings({ draft: { running, unread, justHandedOver } }: { draft: HandoffDraft }) {
  const { t } = useServices()
  return (
    <>
      {justHandedOver && <p className="ck-warning">{t('handoff.again')}</p>}
      {running && <p className="ck-warning">{t('handoff.running')}</p>}
      {unread > 0 && (
        <p className="ck-warning">{t(running ? 'handoff.unread.running' : 'handoff.unread', { count: unread })}</p>
      )}
    </>
  )
}

function PartsEditor({
  edit,
  attached,
  onEdit,
}: Pick<HandoffDraft, 'attached'> & { edit: Edit; onEdit: (edit: Edit) => void }) {
  const { t } = useServices()
  const { answer, error } = useAnswer('editParts', { text: edit.text, bodies: [] })
  if (answer?.text !== edit.text) return <Pending error={error} />
  const bodies = answer.parts.map((part, position) => edit.bodies[position] ?? part.body)
  return (
    <div className="ck-parts">
      {answer.parts.map((part, position) => (
        <PartView key={position} part={part}>
          <textarea
            className="ck-textarea"
            aria-label={titleOf(part, t)}
            spellCheck={false}
            value={bodies[position]}
            onChange={event => onEdit({ ...edit, bodies: bodies.with(position, event.target.value) })}
          />
        </PartView>
      ))}
      {attached.length > 0 && <h3>{t('handoff.attached')}</h3>}
      {attached.map((part, position) => (
        <PartView key={position} part={part} />
      ))}
    </div>
  )
}
