import { type DotState, StateDot } from '@deepseek-ai/dsh-client-ui-primitives'
import { useState } from 'react'
import type { Detail, Subagent } from '../../protocol/types.js'
import { type Receipt, receiptsIn } from '../cards/output.js'
import { formatTokens, messageOf } from '../format.js'
import { fullnessOf } from '../host/pressure.js'
import { ActionButton, Outcome, useAction } from '../parts/action.js'
import { Meter } from '../parts/Meter.js'
import { Section } from '../parts/Section.js'
import { useServices } from '../services.js'
import { wordFor } from '../strings/words.js'

/** A running command holds one of the page's six connections, so single compactions leave some free. */
const MAX_AT_ONCE = 3

export function Subagents({ sessionId, subagents, steerable }: Pick<Detail, 'subagents'> & { sessionId: string; steerable: boolean }) {
  const { t, run } = useServices()
  const all = useAction()
  const [receipts, setReceipts] = useState<Record<string, Receipt>>({})

  /** A failure that has receipts is shown at their rows. Any other is thrown, to show at the button. */
  async function compact(command: string, id?: string): Promise<Receipt[]> {
    const output = await run(sessionId, command, id).catch((error) => {
      if (receiptsIn(messageOf(error)).length === 0) throw error
      return messageOf(error)
    })
    const fresh = receiptsIn(output)
    setReceipts((earlier) => ({ ...earlier, ...Object.fromEntries(fresh.map((receipt) => [receipt.id, receipt])) }))
    return fresh
  }
  async function compactEach() {
    const fresh = await compact('/subagent-compact-all')
    return t('subagents.compacted', { count: fresh.filter((receipt) => receipt.outcome === 'compacted').length, total: fresh.length })
  }

  const crowded = subagents.filter((each) => each.progress).length >= MAX_AT_ONCE
  const compactAll = steerable && subagents.length > 0 && (
    <ActionButton busy={all.pending} onClick={() => all.start(compactEach)}>
      {t('subagents.compactAll')}
    </ActionButton>
  )

  return (
    <Section title={t('subagents')} aside={compactAll}>
      {subagents.length === 0 && <p className="ck-hint">{t('subagents.empty')}</p>}
      <Outcome of={all} />
      <ul className="ck-rows">
        {subagents.map((child) => (
          <Row
            key={child.id}
            child={child}
            receipt={receipts[child.id]}
            blocked={all.pending || crowded}
            onCompact={steerable && (async () => void (await compact('/subagent-compact', child.id)))}
          />
        ))}
      </ul>
    </Section>
  )
}

interface RowProps {
  child: Subagent
  /** From the latest compaction that this page asked for. */
  receipt: Receipt | undefined
  blocked: boolean
  onCompact: (() => Promise<void>) | false
}

function Row({ child, receipt, blocked, onCompact }: RowProps) {
  const { t } = useServices()
  const action = useAction()
  const label = child.label || child.id
  const percent = fullnessOf(child.tokens, child.window)?.percent
  const dot = dotOf(child)
  const ending = child.state !== 'running' && child.stopReason ? wordFor(t, 'stop', child.stopReason) : undefined
  const compaction = child.progress ? t(`progress.${child.progress}`) : child.outcome && wordFor(t, 'outcome', child.outcome)
  const reason = !child.progress && receipt?.outcome === child.outcome && receipt.reason

  return (
    <li>
      <div className="ck-row ck-subagent">
        <StateDot state={dot} />
        <span className="ck-grow">
          <span className="ck-clip" title={child.id}>{label}</span>
          <span className="ck-hint">
            {t(`state.${child.state}`)}
            {ending && <> · <span data-state={dot}>{ending}</span></>}
            {!child.continuable && ` · ${t('subagents.oneShot')}`}
          </span>
        </span>
        <span className="ck-hint" role="status">{compaction}</span>
        <Meter percent={percent} />
        <span className="ck-figure">
          {[percent === undefined ? '' : `${percent}%`, child.tokens === null ? '–' : formatTokens(child.tokens)].filter(Boolean).join(' · ')}
        </span>
        {onCompact && (
          <ActionButton
            aria-label={t('subagents.compactOne', { label })}
            busy={action.pending || child.progress !== null}
            blocked={blocked || child.state === 'unreadable' || (child.state === 'settled' && !child.continuable)}
            onClick={() => action.start(onCompact)}
          >
            {t('subagents.compact')}
          </ActionButton>
        )}
      </div>
      {reason && <Outcome of={{ outcome: { failed: child.outcome !== 'nothing-to-compact', text: reason } }} />}
      <Outcome of={action} />
    </li>
  )
}

function dotOf({ state, stopReason }: Subagent): DotState {
  if (state === 'running') return 'ongoing'
  if (state === 'unreadable' || stopReason === 'error') return 'error'
  return stopReason === null || stopReason === 'completed' ? 'done' : 'warning'
}
