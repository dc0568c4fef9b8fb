import { Button, Input, Pill } from '@deepseek-ai/dsh-client-ui-primitives'
import { type KeyboardEvent, useId, useState } from 'react'
import type { SettingsView } from '../../protocol/types.js'
import { useServices } from '../services.js'
import { describeError, type Field, fromText, toText } from './fields.js'
import type { Settings } from './useSettings.js'

/** One setting. A switch or choice is saved when clicked, a text when it loses focus or on Enter. */
export function FieldRow({ field, view, settings: { errors, save } }: { field: Field; view: SettingsView; settings: Settings }) {
  const { t } = useServices()
  const id = useId()
  const [draft, setDraft] = useState<string>()
  const { key } = field
  const value = view.values[key]
  const error = errors[key]
  const label = t(`setting.${key}`)
  const described = { 'aria-labelledby': `${id}label`, 'aria-describedby': `${id}${error ? 'error' : 'hint'}` }

  async function commit(next: unknown) {
    // What was typed while the save was under way stays in the field.
    if (await save(key, next)) setDraft((now) => (now === draft ? undefined : now))
  }

  function control() {
    if (field.kind === 'switch') {
      return <button type="button" role="switch" className="ck-switch" aria-checked={value === true} onClick={() => void commit(value !== true)} {...described} />
    }
    if (field.kind === 'choice') {
      return (
        <span className="ck-inline" role="group" {...described}>
          {field.choices.map((choice) => (
            <Pill key={choice} active={value === choice} aria-pressed={value === choice} onClick={() => void commit(choice)}>
              {t(`choice.${choice}`)}
            </Pill>
          ))}
        </span>
      )
    }
    const commitDraft = () => void (draft !== undefined && commit(fromText(field, draft)))
    const text = {
      ...described,
      'aria-invalid': error !== undefined,
      value: draft ?? toText(field.kind, value),
      placeholder: t(field.kind === 'route' ? 'settings.route' : field.kind === 'percent' ? 'settings.follows' : 'settings.unset'),
      onChange: (event: { target: { value: string } }) => setDraft(event.target.value),
      onBlur: commitDraft,
    }
    if (field.kind === 'text') return <textarea rows={2} {...text} />
    const onKeyDown = (event: KeyboardEvent) => event.key === 'Enter' && !event.nativeEvent.isComposing && commitDraft()
    return (
      <span className="ck-field-input">
        <Input {...text} spellCheck={false} onKeyDown={onKeyDown} />
        {field.kind === 'percent' && <span className="ck-hint" aria-hidden="true">%</span>}
      </span>
    )
  }

  return (
    <div className="ck-field" data-kind={field.kind}>
      <div className="ck-grow">
        <div className="ck-inline">
          <span id={`${id}label`}>{label}</span>
          {view.stored.includes(key) && (
            <Button size="sm" className="ck-reset" aria-label={t('settings.resetOne', { label })} onClick={() => void commit(null)}>
              {t('settings.reset')}
            </Button>
          )}
        </div>
        <p id={`${id}hint`} className="ck-hint">{t(`setting.${key}.hint`)}</p>
      </div>
      {control()}
      {error && <p id={`${id}error`} className="ck-outcome" role="alert">{describeError(t, error)}</p>}
    </div>
  )
}
