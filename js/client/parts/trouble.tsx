// Failures and the doctor's findings.
import { Button, type DotState, StateDot } from '@deepseek-ai/dsh-client-ui-primitives'
import type { ReactNode } from 'react'
import type { Finding, Status } from '../../protocol/types.js'
import { useServices } from '../services.js'

function Notice({
  state,
  title,
  text,
  children,
}: {
  state: DotState
  title: string
  text?: string
  children?: ReactNode
}) {
  return (
    <div className="ck-notice" data-state={state}>
      <StateDot state={state} />
      <p>
        <strong>{title}</strong> <span>{text}</span>
      </p>
      {children}
    </div>
  )
}

export function Failure({ kind, cause }: NonNullable<Status['failure']>) {
  const { t } = useServices()
  // The cause of a failed summary says that itself.
  return kind === 'summary' ? (
    <Notice state="error" title={cause} />
  ) : (
    <Notice state="error" title={t(`failure.${kind}`)} text={cause} />
  )
}

export function Findings({ findings }: { findings: Finding[] }) {
  const { t } = useServices()
  return findings.map(({ level, kind, subject, text }) => (
    <Notice
      key={`${subject} ${text}`}
      state={level === 'ok' ? 'done' : 'warning'}
      title={`${t(`finding.${kind}`)} · ${subject}`}
      text={text}
    />
  ))
}

export function Unreachable({ error, onRetry }: { error: string; onRetry: () => void }) {
  const { t } = useServices()
  return (
    <Notice state="error" title={t('unreachable')} text={error}>
      <Button variant="outline" size="sm" onClick={onRetry}>
        {t('retry')}
      </Button>
    </Notice>
  )
}
