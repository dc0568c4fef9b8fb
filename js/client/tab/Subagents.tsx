import { type DotState, StateDot } from '@deepseek-ai/dsh-client-ui-primitives'
import type { Detail, Subagent } from '../../protocol/views.js'
import { formatTokens } from '../format.js'
import { percentOf } from '../host/pressure.js'
import { ActionButton, Outcome, useAction } from '../parts/action.js'
import { Meter } from '../parts/Meter.js'
import { Section } from '../parts/Section.js'
import { type Translate, useServices } from '../services.js'
import { en, type Key } from '../strings/en.js'

/** A running command holds one of the page's six connections, so single compactions leave some free. */
const MAX_AT_ONCE = 3

export function Subagents({ sessionId, subagents, steerable }: Pick<Detail, 'subagents'> & { sessionId: string; steerable: boolean }) {
  const { t, run } = useServices()
  const all = useAction()
  const crowded = subagents.filter((each) => each.progress).length >= MAX_AT_ONCE
  const compactAll = steerable && subagents.length > 0 && (
    <ActionButton busy={all.pending} onClick={() => all.start(async () => (await run(sessionId, '/subagent-compact-all')).split('\n').at(-1))}>
      {t('subagents.compactAll')}
    </ActionButton>
  )

  return (
    <Section title={t('subagents')} aside={compactAll}>
      {subagents.length === 0 && <p className="ck-hint">{t('subagents.empty')}</p>}
      <Outcome of={all} />
      <ul className="ck-rows">
        {subagents.map((child) => (
          <Row key={child.id} sessionId={sessionId} child={child} steerable={steerable} blocked={all.pending || crowded} />
        ))}
      </ul>
    </Section>
  )
}

function Row({ sessionId, child, steerable, blocked }: { sessionId: string; child: Subagent; steerable: boolean; blocked: boolean }) {
  const { t, run } = useServices()
  const action = useAction()
  const label = child.label || child.id
  const percent = percentOf(child.tokens, child.window)
  const dot = dotOf(child)
  const ending = child.state !== 'running' && child.stopReason ? wordFor(t, 'stop', child.stopReason) : undefined
  const compaction = child.progress ? t(`progress.${child.progress}`) : child.outcome && wordFor(t, 'outcome', child.outcome)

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
        {steerable && (
          <ActionButton
            aria-label={t('subagents.compactOne', { label })}
            busy={action.pending || child.progress !== null}
            blocked={blocked}
            onClick={() => action.start(async () => void (await run(sessionId, '/subagent-compact', child.id)))}
          >
            {t('subagents.compact')}
          </ActionButton>
        )}
      </div>
      <Outcome of={action} />
    </li>
  )
}

function dotOf({ state, stopReason }: Subagent): DotState {
  if (state === 'running') return 'ongoing'
  if (state === 'unreadable' || stopReason === 'error') return 'error'
  return stopReason === null || stopReason === 'completed' ? 'done' : 'warning'
}

/** Stop reasons and outcomes are open sets: an unknown one is shown as it came. */
function wordFor(t: Translate, set: 'stop' | 'outcome', word: string): string {
  const key = `${set}.${word}`
  return key in en ? t(key as Key) : word
}
