import { formatTokens } from '../format.js'
import { useAnswer, useServices } from '../services.js'
import { Outcome } from './action.js'
import { Dialog } from './Dialog.js'
import { Parts } from './Parts.js'

interface Props {
  sessionId: string
  onClose: () => void
}

/** A checkpoint, or with no `seq` the handoff document that the session began with. */
export function LoggedDocument({ sessionId, seq, title, onClose }: Props & { seq?: number; title: string }) {
  const { answer, error } = useAnswer('parts', seq === undefined ? { sessionId } : { sessionId, seq })
  return (
    <Dialog title={title} onClose={onClose}>
      {answer ? <Parts document={answer} /> : <Pending error={error} />}
    </Dialog>
  )
}

export function NextCut({ sessionId, onClose }: Props) {
  const { t } = useServices()
  const { answer, error } = useAnswer('nextCut', { sessionId })
  return (
    <Dialog title={t('next')} onClose={onClose}>
      {answer && (
        <p>
          {t('next.extent', {
            replaced: answer.replacedItems,
            kept: answer.keptItems,
            tokens: formatTokens(answer.keptTokens),
          })}
        </p>
      )}
      {answer ? <Parts document={answer.checkpoint} /> : <Pending error={error} />}
    </Dialog>
  )
}

export function Pending({ error }: { error: string | undefined }) {
  const { t } = useServices()
  return error === undefined ? (
    <p className="ck-hint">{t('loading')}</p>
  ) : (
    <Outcome of={{ outcome: { failed: true, text: error } }} />
  )
}
