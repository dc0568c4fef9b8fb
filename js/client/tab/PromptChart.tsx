import { type KeyboardEvent, type PointerEvent, useState } from 'react'
import type { Detail } from '../../protocol/types.js'
import { formatTime, formatTokens, share } from '../format.js'
import { Section } from '../parts/Section.js'
import { useServices } from '../services.js'

/** Past this many cuts their numbers would overlap, so only the lines are drawn. */
const MAX_NUMBERED_CUTS = 16

export function PromptChart({ detail, cutLine }: { detail: Detail; cutLine: number | undefined }) {
  const { t } = useServices()
  const { prompts, evictions, cacheHitRate } = detail
  const legend = (
    <ul className="ck-legend">
      <li>
        <i className="ck-key-area" data-series="cached" />
        {t('chart.cached')}
      </li>
      <li>
        <i className="ck-key-area" />
        {t('chart.uncached')}
      </li>
      {evictions.length > 0 && (
        <li>
          <i className="ck-key-mark ck-key-dotted" data-level="evict" />
          {t('chart.eviction')}
        </li>
      )}
      <li>
        <i className="ck-key-mark" data-level="cut" />
        {t('chart.cut')}
      </li>
      {cacheHitRate !== null && (
        <li>
          <b>{t('chart.hitRate', { percent: Math.round(cacheHitRate * 100) })}</b>
        </li>
      )}
    </ul>
  )
  return (
    <Section title={t('chart')} aside={prompts.length > 0 && legend}>
      {prompts.length > 0 ? <Plot {...detail} cutLine={cutLine} /> : <p className="ck-hint">{t('chart.empty')}</p>}
    </Section>
  )
}

/** Each request takes one unit of width. The SVG stretches and the labels are HTML, so nothing has to be measured. */
function Plot({ prompts, evictions, checkpoints, cutLine }: Detail & { cutLine: number | undefined }) {
  const { t } = useServices()
  const [picked, pick] = useState<number>()
  const count = prompts.length
  const index = Math.min(picked ?? count, count - 1)
  const point = prompts[index]
  if (!point) return null

  const peak = Math.max(1, ...prompts.map(each => each.tokens))
  // A cut line far above the data would flatten it.
  const line = cutLine !== undefined && cutLine < peak * 3 ? cutLine : undefined
  const top = roundUp(Math.max(peak, line ?? 0))
  const steps = (series: 'tokens' | 'cached') => prompts.map((each, x) => `V${top - each[series]}H${x + 1}`).join('')
  const placeOf = (seq: number) => ({ left: share(prompts.filter(each => each.seq < seq).length, count) })
  const reading = t('chart.reading', {
    time: formatTime(point.time),
    tokens: formatTokens(point.tokens),
    cached: formatTokens(point.cached),
  })

  const pickWithin = (wanted: number) => pick(Math.max(0, Math.min(count - 1, wanted)))
  function onPointerMove({ clientX, currentTarget }: PointerEvent) {
    const { left, width } = currentTarget.getBoundingClientRect()
    pickWithin(Math.floor(((clientX - left) / width) * count))
  }
  function onKeyDown(event: KeyboardEvent) {
    const wanted = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: count }[event.key]
    if (wanted === undefined) return
    event.preventDefault()
    pickWithin(wanted)
  }

  return (
    <div className="ck-chart">
      <div className="ck-chart-axis" aria-hidden="true">
        {[top, top / 2, 0].map(tokens => (
          <span key={tokens}>{formatTokens(tokens)}</span>
        ))}
      </div>
      <div
        className="ck-chart-plot"
        role="slider"
        tabIndex={0}
        aria-label={t('chart')}
        aria-valuemin={1}
        aria-valuemax={count}
        aria-valuenow={index + 1}
        aria-valuetext={reading}
        onPointerMove={onPointerMove}
        onPointerLeave={() => pick(undefined)}
        onBlur={() => pick(undefined)}
        onKeyDown={onKeyDown}
      >
        <svg viewBox={`0 0 ${count} ${top}`} preserveAspectRatio="none" aria-hidden="true">
          <path className="ck-chart-area" d={`M0 ${top}${steps('tokens')}V${top}z`} />
          <path className="ck-chart-area" data-series="cached" d={`M0 ${top}${steps('cached')}V${top}z`} />
          <path className="ck-chart-outline" d={`M0 ${top - (prompts[0]?.tokens ?? 0)}${steps('tokens')}`} />
        </svg>
        {line !== undefined && (
          <span className="ck-chart-limit" style={{ bottom: share(line, top) }}>
            {t('chart.cutLine')}
          </span>
        )}
        {evictions.map(seq => (
          <span key={seq} className="ck-chart-eviction" data-level="evict" style={placeOf(seq)} />
        ))}
        {checkpoints.map(({ seq, index: number, tokensBefore, tokensAfter }) => (
          <span
            key={seq}
            className="ck-chart-cut"
            style={placeOf(seq)}
            title={`${formatTokens(tokensBefore)} → ${formatTokens(tokensAfter)}`}
          >
            {checkpoints.length <= MAX_NUMBERED_CUTS && <b>{number + 1}</b>}
          </span>
        ))}
        {picked !== undefined && <span className="ck-chart-cursor" style={{ left: share(index + 0.5, count) }} />}
      </div>
      <p className="ck-chart-reading">{reading}</p>
    </div>
  )
}

/** The next round number whose half is round too. */
function roundUp(tokens: number): number {
  const step = Math.max(2, 10 ** Math.floor(Math.log10(tokens)) / 5)
  return Math.ceil((tokens * 1.04) / step) * step
}
