import { useId } from 'react'
import { useServices } from '../services.js'
import { describeError } from './fields.js'
import type { Settings } from './useSettings.js'

const MODES = [
  { name: 'full', budgetTokens: 0 },
  { name: 'economy', budgetTokens: 128_000 },
] as const

/** The switch between Full window and Economy. Any other budget is neither. */
export function WindowMode({ budget, settings: { errors, save } }: { budget: unknown; settings: Settings }) {
  const { t } = useServices()
  const group = useId()
  return (
    <>
      <div className="ck-modes" role="radiogroup" aria-label={t('mode')}>
        {MODES.map(({ name, budgetTokens }) => (
          <label key={name}>
            <input type="radio" name={group} checked={(budget ?? 0) === budgetTokens} onChange={() => void save('budgetTokens', budgetTokens, 'mode')} />
            <strong>{t(`mode.${name}`)}</strong>
            <span className="ck-hint">{t(`mode.${name}.hint`)}</span>
          </label>
        ))}
      </div>
      {errors['mode'] && <p className="ck-outcome" role="alert">{describeError(t, errors['mode'])}</p>}
    </>
  )
}
