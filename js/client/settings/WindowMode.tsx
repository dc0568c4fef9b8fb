import { useId } from 'react'
import type { SettingsView } from '../../protocol/types.js'
import { formatTokens } from '../format.js'
import { useServices } from '../services.js'
import { describeError } from './fields.js'
import type { Settings } from './useSettings.js'

/** The switch between Full window and Economy. Any other budget is neither. */
export function WindowMode({ view, settings: { errors, save } }: { view: SettingsView; settings: Settings }) {
  const { t } = useServices()
  const group = useId()
  const { lines } = view
  const budget = view.values['budgetTokens']
  const modes = [
    { name: 'full', budgetTokens: 0 },
    { name: 'economy', budgetTokens: view.economyBudget },
  ] as const
  return (
    <>
      <div className="ck-modes" role="radiogroup" aria-label={t('mode')}>
        {modes.map(({ name, budgetTokens }) => (
          <label key={name}>
            <input
              type="radio"
              name={group}
              checked={(budget ?? 0) === budgetTokens}
              onChange={() => void save('budgetTokens', budgetTokens, 'mode')}
            />
            <strong>{t(`mode.${name}`)}</strong>
            <span className="ck-hint">{t(`mode.${name}.hint`)}</span>
            {lines?.[name] && <span className="ck-hint">{t('mode.line', { tokens: formatTokens(lines[name]) })}</span>}
          </label>
        ))}
      </div>
      {lines && <p>{t('mode.inForce', { tokens: formatTokens(lines.now) })}</p>}
      {errors['mode'] && (
        <p className="ck-outcome" role="alert">
          {describeError(t, errors['mode'])}
        </p>
      )}
    </>
  )
}
