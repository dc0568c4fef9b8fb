import { useEffect, useRef, useState } from 'react'
import type { SettingError, SettingsView } from '../../protocol/types.js'
import { messageOf } from '../format.js'
import { useServices } from '../services.js'

export interface Settings {
  view: SettingsView | undefined
  /** Why the settings could not be read. */
  failure: string | undefined
  reload: () => void
  /** By the place where the change was made: a field's key, or another control's name. */
  errors: Record<string, SettingError | undefined>
  forgetError: (key: string) => void
  /** Resolves to whether the value was stored. */
  save: (key: string, value: unknown, place?: string) => Promise<boolean>
}

export function useSettings(sessionId: string | undefined): Settings {
  const { ask, t } = useServices()
  const locale = t('locale')
  const [loaded, setLoaded] = useState<{ view?: SettingsView; failure?: string }>({})
  const [errors, setErrors] = useState<Settings['errors']>({})
  const [attempt, setAttempt] = useState(0)
  // Saves go one at a time, so the last answer is the newest state.
  const queue = useRef<Promise<unknown>>(Promise.resolve())

  useEffect(() => {
    const stop = new AbortController()
    ask('settings', scopeOf(sessionId), stop.signal).then(
      view => setLoaded({ view }),
      error => stop.signal.aborted || setLoaded({ failure: messageOf(error) }),
    )
    return () => stop.abort()
  }, [ask, sessionId, attempt, locale])

  // The file may have been mended in another window meanwhile.
  useEffect(() => {
    const reload = () => setAttempt(count => count + 1)
    window.addEventListener('focus', reload)
    return () => window.removeEventListener('focus', reload)
  }, [])

  async function store(key: string, value: unknown): Promise<SettingError | undefined> {
    try {
      const view = await ask('saveSettings', { ...scopeOf(sessionId), changes: { [key]: value } })
      setLoaded({ view })
      return view.errors[key]
    } catch (error) {
      return { expected: 'other', min: null, max: null, message: messageOf(error) }
    }
  }

  return {
    view: loaded.view,
    failure: loaded.failure,
    errors,
    reload: () => setAttempt(attempt + 1),
    forgetError: key => setErrors(earlier => ({ ...earlier, [key]: undefined })),
    async save(key, value, place = key) {
      const turn = queue.current.then(() => store(key, value))
      queue.current = turn
      const error = await turn
      setErrors(earlier => ({ ...earlier, [place]: error }))
      return error === undefined
    },
  }
}

function scopeOf(sessionId: string | undefined): { sessionId?: string } {
  return sessionId === undefined ? {} : { sessionId }
}
