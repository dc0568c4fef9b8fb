// What components get from the plugin's entry, through React context.
import { createContext, useCallback, useContext, useEffect, useState, useSyncExternalStore } from 'react'
import type { Queries } from '../protocol/types.js'
import type { Feed, View } from './feed.js'
import { messageOf } from './format.js'
import type { Editing } from './handoff/editing.js'
import type { Run } from './host/commands.js'
import type { Ask } from './host/queries.js'
import type { Key } from './strings/en.js'

export type Translate = (key: Key, params?: Record<string, string | number>) => string

export interface Services {
  t: Translate
  ask: Ask
  run: Run
  feed: Feed
  editing: Editing
  /** Shows a session, and says whether it could. */
  open: (sessionId: string) => Promise<boolean>
}

export const ServicesContext = createContext<Services | undefined>(undefined)

export function useServices(): Services {
  const services = useContext(ServicesContext)
  if (!services) throw new Error('context-keeper: a component was rendered outside its slot')
  return services
}

/** The engine's live view of a session. */
export function useView(sessionId: string, { detail }: { detail: boolean }): View {
  const { feed } = useServices()
  const subscribe = useCallback(
    (listener: () => void) => feed.subscribe({ sessionId, detail }, listener),
    [feed, sessionId, detail],
  )
  return useSyncExternalStore(subscribe, () => feed.view(sessionId))
}

/** One answer of the engine's, asked for again when the payload changes. With no payload nothing is asked. */
export function useAnswer<E extends keyof Queries>(
  endpoint: E,
  payload: Queries[E][0] | undefined,
): { answer?: Queries[E][1]; error?: string } {
  const { ask } = useServices()
  const [state, setState] = useState<{ answer?: Queries[E][1]; error?: string }>({})
  const question = payload && JSON.stringify(payload)
  useEffect(() => {
    if (question === undefined) return undefined
    const stop = new AbortController()
    ask(endpoint, JSON.parse(question), stop.signal).then(
      answer => setState({ answer }),
      error => stop.signal.aborted || setState({ error: messageOf(error) }),
    )
    return () => stop.abort()
  }, [ask, endpoint, question])
  return state
}
